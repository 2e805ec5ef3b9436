// Reads one JSON request a line, and answers each with the definitions that the TypeScript compiler finds in its text.
const ts = require(process.argv[2]);

const isFunctionValue = (node) => Boolean(node) && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));

function nameOf(node) {
  if (ts.isConstructorDeclaration(node)) {
    return node.getChildren().find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword);
  }
  if (ts.isBinaryExpression(node)) {
    if (node.operatorToken.kind !== ts.SyntaxKind.EqualsToken) return undefined;
    return ts.isIdentifier(node.left) && isFunctionValue(node.right) ? node.left : node.left.name;
  }
  if (ts.isParameter(node) && ts.isParameterPropertyDeclaration(node, node.parent)) return node.name;
  const isUse = ts.isPropertyAccessExpression(node) || ts.isParameter(node) || ts.findAncestor(node, ts.isImportDeclaration);
  return isUse || ts.isExportSpecifier(node) ? undefined : node.name;
}

function isPlain(node) {
  if (ts.isVariableDeclaration(node)) return isFunctionValue(node.initializer) && ts.isSourceFile(node.parent.parent.parent);
  if (ts.isClassDeclaration(node.parent)) {
    return isPlain(node.parent) && (ts.isMethodDeclaration(node) || isFunctionValue(node.initializer));
  }
  const kinds = [ts.isFunctionDeclaration, ts.isClassDeclaration, ts.isInterfaceDeclaration, ts.isTypeAliasDeclaration];
  return ts.isSourceFile(node.parent) && Boolean(node.name) && kinds.some((is) => is(node));
}

// A "member" is a function under a component's `methods` or `computed`.
function kindOf(node) {
  if (ts.isPropertySignature(node) || ts.isPropertyDeclaration(node)) return isPlain(node.parent) && !isPlain(node) ? "field" : "";
  const group = node.parent.parent;
  const isInGroup = ts.isMethodDeclaration(node) && ["methods", "computed"].includes(group.name?.text);
  return isInGroup && ts.isExportAssignment(group.parent.parent) ? "member" : "";
}

// Each row is a name, its owner, its line, its last line, whether it is plain, and its kind. Null means a syntax error.
function definitions({ path, text }) {
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  if (file.parseDiagnostics.length) return null;
  const line = (position) => file.getLineAndCharacterOfPosition(position).line + 1;
  const rows = [];
  const visit = (node) => {
    const name = nameOf(node);
    if (name) {
      const owner = ts.isClassLike(node.parent) || ts.isInterfaceDeclaration(node.parent) ? (node.parent.name?.text ?? "") : "";
      rows.push([name.text ?? name.getText(), owner, line(name.getStart()), line(node.end), isPlain(node), kindOf(node)]);
    }
    ts.forEachChild(node, visit);
  };
  ts.forEachChild(file, visit);
  return rows;
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (request) => console.log(JSON.stringify(definitions(JSON.parse(request)))));
