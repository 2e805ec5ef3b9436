import pytest

from postil.extractors.shell.effects import find_effects

CASES = {
    "git-commit": [
        "git commit -m 'git push and deploy'", "git add -A", "/usr/bin/git -C a -c user.name=x commit -n",
        "git commit -m --dry-run", "git commit -m \"$(cat <<'END'\nnpm publish\nrm -rf a\nEND\n)\"",
        'git commit -m "half; npm publish', "git commit -F - <<END\ngit push\nEND",
    ],
    "git-push": [
        "git push", "git push &&", "(cd a; git push) | cat", "echo $(git push)", 'echo "a `git push`"',
        "for r in a b; do git push $r; done", "if true; then git push; fi", "bash -euo pipefail -c 'git push'",
        'eval "git push $X"', "bash <<END\ngit push\nEND", "cat <<END | sh\ngit push\nEND", "sh <<< 'git push'",
        "echo git push | sh", "sudo -u x env A=1 timeout -k 1 5 nohup git push", "time git push 2>&1 >/dev/null",
        "ssh -p 22 host 'cd a && git push'", "ssh host <<END\ngit push\nEND", "\\git push", "git \\\n push",
        "cat <<END && git push\na\nEND", 'bash -c "ls\ngit push"', "git push --dry-run; git push", "time (git push)",
    ],
    "release": ["git tag -s v1 -m v1", "npm version patch", "gh release create v1", "make release", "./release.sh"],
    "npm-publish": [
        "npm publish --access public", "pnpm --filter a publish", "yarn npm publish", "yarn workspace a publish",
        "cargo publish", "python3.12 -m twine upload dist/*", "npm pack",
    ],
    "deploy": [
        "A=1 kubectl -n a apply -f b", "kubectl rollout restart deploy/a", "helm upgrade --install a b --version 1",
        "terraform -chdir=a apply", "flyctl deploy", "make -C a deploy-prod", "npm run deploy", "yarn deploy:prod",
        "./scripts/deploy.sh prod", "bash scripts/deploy.sh", "npx vercel@latest --prod", "docker push a",
        "sudo systemctl restart a", "gcloud run deploy a", "ls | xargs -n1 kubectl apply -f",
    ],
    "migrate": [
        "uv run --with a alembic -c b upgrade head", "poetry run python manage.py migrate", "bin/rails db:migrate",
        "bundle exec rake db:migrate", "pnpm exec prisma migrate deploy", "pnpm prisma migrate dev", "flyway migrate",
        "docker compose -f a exec -T web alembic upgrade head", "kubectl exec a -c b -- php artisan migrate",
        "migrate -path a -database b up", "npm run db:migrate", "go run ./cmd/migrate up",
    ],
    "go-public": ["gh repo edit --visibility public", "gh repo edit a --visibility=public", "gh repo create --public"],
    "render-doc": ["pandoc a.md", "mkdocs build", "python -m sphinx a b", "./render.sh", "npm run docs:build"],
    "run-bench": [
        "cargo bench", "cargo +nightly bench", "go test -bench=. ./...", "go test -run x -bench .", "hyperfine 'ls'",
        "uv run python scripts/bench.py", "python benchmarks/notes.py", "pytest benchmarks/", "make bench",
    ],
    "fetch-web": ["curl -fsSL https://example.com | jq", "wget -qO- example.com", "curl -o /dev/null example.com"],
    "file-write": ["echo a > $X", "git reset --hard", "mv a b", "ssh host 'echo a > b'"],
    "file-delete": ["rm $X", "ls | xargs rm", "ssh host rm a", "git clean -fd"],
    "shell-run": [
        "", "ls", "cat a", "echo git push", "printf 'rm -rf a'", "grep -rn 'npm publish' .", "ls # git push",
        "cat <<END\ngit push\nEND", "cat <<'END'\n$(git push)\nEND", "python - <<END\ngit push\nEND",
        "wc -l migrate.md bench.md", "cat scripts/deploy.sh", "bash -n deploy.sh", "kubectl get deploy", "git tag",
        "kubectl rollout status a", "git tag -l 'v*'", "git tag --sort -v:refname", "git tag --contains a",
        "alembic history", "npm version", "npm install deploy", "git push --help", "npm publish --dry-run",
        "kubectl apply --dry-run=client -f a", "git clean -nd", "make -n deploy", "command -v pandoc", "which rm",
        "pandoc --version", "ls >/dev/null 2>&1", "echo a >&2", "ls 2>&-", "terraform plan", "vercel ls",
        "gh repo edit --visibility private", "rails db:migrate:status", "npm run build:release", "git checkout main",
        "cargo build --release", "python tests/test_deploy.py", "git restore --staged a", "git log --grep push",
        "python -c 'deploy.py'", "echo 'a; git push", 'echo "a; git push', "cat <<END\ngit push", "sudo", "git",
        "npm run deploy -- --dry-run",
        "./deploy.sh status", "git stash push", "git checkout -b fix/a.b", "rm", "uv run", "docker compose up",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("op", "command"), [(op, command) for op, commands in CASES.items() for command in commands])
def test_a_command_raises_one_op(op, command):
    assert find_effects(command).ops == {op}


def test_a_chain_raises_the_ops_of_all_its_commands():
    assert find_effects("ls; git commit -am a && git push > log").ops == {"git-commit", "git-push", "file-write"}


@pytest.mark.parametrize(
    ("command", "hosts"),
    [("ls /mnt/c/a", {"wsl"}), ("cmd.exe /c dir", {"wsl"}), ("ls > /mnt/d/a", {"wsl"}), ("ls /mnt/data/", set())],
)
def test_reaching_into_windows(command, hosts):
    assert find_effects(command).hosts == hosts
