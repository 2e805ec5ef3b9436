// Reads one Base64 text a line, and answers each with the definitions that the Java compiler finds in it.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.*;
import javax.tools.*;

public class Definitions {
  private final List<String> rows = new ArrayList<>();
  private final String text;
  private CompilationUnitTree unit;
  private SourcePositions positions;

  private Definitions(String text) {
    this.text = text;
  }

  public static void main(String[] arguments) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      System.out.println(new Definitions(new String(Base64.getDecoder().decode(line), StandardCharsets.UTF_8)).read());
    }
  }

  // Each row is a name, its owner, its line, its last line, whether it is plain, and its kind. Null means a syntax error.
  private String read() throws IOException {
    var file = new SimpleJavaFileObject(URI.create("string:///File.java"), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreErrors) {
        return text;
      }
    };
    var errors = new DiagnosticCollector<JavaFileObject>();
    var task = (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, errors, null, null, List.of(file));
    unit = task.parse().iterator().next();
    positions = Trees.instance(task).getSourcePositions();
    if (!errors.getDiagnostics().isEmpty()) return "null";
    new TreePathScanner<Void, Void>() {
      @Override
      public Void visitClass(ClassTree type, Void unused) {
        boolean isTop = getCurrentPath().getParentPath().getLeaf() == unit;
        String name = type.getSimpleName().toString();
        if (!name.isEmpty()) add(type, name, "", type.getModifiers(), isTop, "");
        for (Tree member : type.getMembers()) {
          if (member instanceof MethodTree method) {
            String own = method.getReturnType() == null ? name : method.getName().toString();
            add(method, own, name, method.getReturnType() == null ? method.getModifiers() : method.getReturnType(), isTop, "");
          } else if (member instanceof VariableTree field) {
            add(field, field.getName().toString(), name, field.getType(), false, isTop ? "field" : "");
          }
        }
        return super.visitClass(type, unused);
      }
    }.scan(unit, null);
    return rows.toString();
  }

  // The tree does not say where a name stands, so it is looked for after what precedes it.
  private void add(Tree node, String name, String owner, Tree before, boolean isPlain, String kind) {
    long start = Math.max(positions.getStartPosition(unit, node), positions.getEndPosition(unit, before));
    Matcher found = Pattern.compile("(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])").matcher(text);
    if (start < 0 || !found.find((int) start)) return;
    long line = unit.getLineMap().getLineNumber(found.start());
    long endLine = unit.getLineMap().getLineNumber(Math.max(found.start(), positions.getEndPosition(unit, node) - 1));
    rows.add(String.format("[\"%s\", \"%s\", %d, %d, %b, \"%s\"]", name, owner, line, endLine, isPlain, kind));
  }
}
