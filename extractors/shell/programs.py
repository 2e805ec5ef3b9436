"""The tables of which uses of which programs count as which operation.

A row holds patterns between commas, and the empty pattern matches every use. All of a pattern's terms must hold:

    a|b       the next operand is one of these       *          there is a next operand
    ...|a|b   a later operand is one of these        $          there are no more operands
    -a|--b=c  one of these options is given          !|a|-b     none of these is given
"""

from postil.protocol.extracted.effects import Op

# fmt: off
PATTERNS: dict[Op, dict[str, str]] = {
    "file-write": {
        "git": "reset --hard|--merge|--keep, apply !|--check|--stat|--numstat|--cached, stash pop|apply",
        "patch": "",
    },
    "file-delete": {"git": "rm !|--cached"},
    "git-commit": {"git": "commit|add", "jj|hg|svn": "commit"},
    "git-push": {"git": "push, subtree push", "jj": "git push", "hg": "push"},
    "release": {
        "git": "tag * !|-l|--list|-n|-d|--delete|-v|--verify|--contains|--no-contains|--points-at|--merged|--no-merged,"
               "push --tags|--follow-tags",
        "npm|pnpm|bun": "version *",
        "yarn": "version *, version --new-version|--major|--minor|--patch",
        "gh|glab": "release create|upload",
        "poetry|hatch": "version *",
        "uv": "version *, version --bump",
        "cargo": "release",
        "lerna|changeset": "version",
        "cz|bump-my-version": "bump",
        "goreleaser": "release !|--snapshot, $ !|--snapshot",
        "mvn": "...|release:prepare|release:perform",
        "semantic-release|release-it|standard-version|bumpversion|bump2version|np": "",
    },
    "npm-publish": {
        "npm|pnpm|bun": "publish|pack",
        "yarn": "publish|pack, npm publish",
        "cargo|poetry|uv|hatch|pdm|flit|maturin|lerna|changeset|deno|jsr|vsce|ovsx": "publish",
        "twine": "upload",
        "gem|nuget": "push",
        "dotnet": "nuget push",
        "dart|flutter": "pub publish",
        "mix": "hex.publish",
        "mvn": "...|deploy",
    },
    "deploy": {
        "kubectl": "apply !|view-last-applied, create|replace|patch|delete|scale|set|edit|expose|drain,"
                   "rollout restart|undo|resume",
        "helm": "install|upgrade|rollback|uninstall",
        "helmfile": "apply|sync|destroy",
        "terraform": "apply|destroy, run-all apply|destroy",
        "pulumi": "up|destroy",
        "docker": "push, image|compose push, stack deploy, service update, build|buildx --push",
        "docker-compose": "push",
        "systemctl": "restart|reload|reload-or-restart|try-restart",
        "service": "* restart|reload",
        "supervisorctl": "restart",
        "pm2": "deploy|restart|reload",
        "vercel": "$, deploy|promote|rollback|redeploy|.",
        "fly|netlify|firebase|serverless|cdk|sam|eb|kamal|sst|surge": "deploy",
        "wrangler": "deploy|publish, pages|versions deploy",
        "railway": "up",
        "skaffold": "run|deploy",
        "argocd": "app sync|rollback",
        "cap": "* deploy",
        "gcloud": "...|deploy !|list|describe",
        "aws": "cloudformation deploy|create-stack|update-stack, ecs update-service, lambda update-function-code,"
               "deploy create-deployment",
        "az": "webapp deploy|up, deployment * create",
        "ansible-playbook": "* !|--check|-C|--syntax-check|--list-tasks|--list-hosts",
        "mkdocs": "gh-deploy",
    },
    "migrate": {
        "alembic": "upgrade|downgrade|stamp !|--sql",
        "django-admin": "migrate !|--plan|--check",
        "flask": "db upgrade|downgrade !|--sql",
        "rails|rake": "...|db:migrate|db:rollback|db:migrate:up|db:migrate:down|db:migrate:redo|db:schema:load",
        "prisma": "migrate dev|deploy|reset !|--create-only, db push",
        "flyway": "...|migrate|undo",
        "liquibase": "...|update|rollback",
        "migrate": "!|create|version|status",
        "goose|dbmate": "...|up|down|up-to|down-to|up-by-one|redo|reset|migrate|rollback",
        "atlas": "migrate|schema apply",
        "knex": "migrate:latest|migrate:up|migrate:down|migrate:rollback",
        "sequelize": "db:migrate|db:migrate:undo|db:migrate:undo:all",
        "typeorm": "migration:run|migration:revert",
        "drizzle-kit": "migrate|push",
        "diesel|sqlx": "migration|migrate run|revert|redo",
        "artisan": "migrate|migrate:fresh|migrate:refresh|migrate:rollback !|--pretend",
        "mix": "ecto.migrate|ecto.rollback",
        "dotnet": "ef database update",
        "supabase": "db push, migration up",
    },
    "go-public": {
        "gh|glab": "repo edit|create --visibility=public|--public,"
                   "api -f=private=false|-F=private=false|-f=visibility=public|-F=visibility=public",
    },
    "render-doc": {
        "pandoc|marp|slidev|soffice|libreoffice|pptxgenjs|sphinx-build|sphinx|asciidoctor|asciidoctor-pdf": "",
        "pdflatex|xelatex|lualatex|latexmk|tectonic|wkhtmltopdf|weasyprint|doxygen|typedoc": "",
        "mkdocs|mdbook|docusaurus|vitepress|jekyll": "build|serve|gh-deploy",
        "hugo": "$, build|server",
        "typst": "compile|watch",
        "quarto": "render|preview",
        "cargo": "doc",
        "make": "...|html|latexpdf",
    },
    "run-bench": {
        "hyperfine|wrk|ab|hey|pgbench|sysbench|redis-benchmark|locust|autocannon|bench|benchmark|timeit": "",
        "cargo": "bench|criterion !|--no-run, * bench !|add|new|init|install|remove|test|--no-run",
        "go": "test -bench|--bench|-test.bench",
        "pytest": "--benchmark-only|--benchmark-enable|--benchmark-autosave|--benchmark-compare|--codspeed",
        "vitest": "bench",
        "asv": "run|continuous",
        "k6": "run",
        "vegeta": "attack",
    },
    "fetch-web": {"curl|wget|http|https|xh|aria2c": "*, --url|-i"},
}

DRY_RUNS = {
    "git": "push|add|clean|rm|mv -n",
    "make|just|rake": "-n|--just-print|--list|--show|-T",
    "rsync": "-n",
}

RUNNERS = {"make", "just", "task", "rake", "gradle", "invoke", "fab", "mage", "turbo", "nx"}
"""Task runners, whose operands are a project's own targets."""

SCRIPT_WORDS: dict[str, Op] = {
    "deploy|redeploy|rollout": "deploy",
    "migrate|run migrations|apply migrations|migration run|db upgrade": "migrate",
    "bench|benchmark|benchmarks": "run-bench",
    "render|docs build|docs|slides": "render-doc",
    "publish": "npm-publish",
    "release": "release",
}
"""The operation that words in a script's or a target's name imply. The first row that fits decides."""

HARMLESS_WORDS = frozenset({
    "test", "tests", "spec", "check", "lint", "verify", "validate", "status", "list", "show", "help", "plan", "diff",
    "dry", "notes", "clean", "new", "create", "generate", "build", "assemble", "compile", "logs", "history", "install",
    "bundle", "local", "format",
})
"""Words that cancel those above, since the script only looks or prepares: `deploy-status`, `build:release`."""
# fmt: on
