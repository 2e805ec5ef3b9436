import base64

import pytest

from postil.extractors.shell.effects import find_effects

ENCODED = base64.b64encode("git push".encode("utf-16-le")).decode()
PUSHES = {
    "bash": [
        "git.exe push", "GIT.EXE push", "Git push", r'"C:\Program Files\Git\cmd\git.exe" push', "winpty git push",
        "/c/Program\\ Files/Git/bin/git.exe push", "powershell.exe -Command 'git push'", "pwsh -NoProfile -c git push",
        "PowerShell -ExecutionPolicy Bypass -NoLogo -command 'cd a; git push'", "powershell git push",
        "cmd /c git push", 'cmd /s/c"git push"', """cmd /c '""C:/a b/git.exe" push"'""", r"C:\Git\git.exe push",
        f"pwsh -enc {ENCODED}", "echo git push | pwsh -Command -", "cmd //c 'git push'", "wsl -d Debian -- git push",
        'CMD.EXE /D /S /C "cd a && git push"', """cmd /c 'pwsh -c "git push"'""", "pwsh -c '& { git push }'",
    ],
    "powershell": [
        "git push", r"& 'C:\Program Files\Git\cmd\git.exe' push", r"C:\Git\git.exe push 2>&1 | Out-Null",
        "git status; if ($?) { git push } else { exit 1 }", "try {\r\n  git `\r\n push\r\n} catch { }",
        "$out = git push", "$env:GIT_TRACE='1'; git push", "$tool = 'git'; & $Tool push", "(git push)",
        "iex 'git push'", 'echo "It said $(git push)"',
        "Start-Process git -ArgumentList 'push','origin' -Wait", "foreach ($r in $all) { git push $r }",
        r"cd C:\a\; git push", 'echo "a\\"; git push', "echo 'it''s'; git push > $null", "cmd /c git push",
        "bash -c 'git push'", "<# a #> git push # b", "1..3 | ForEach-Object { git push }", ". git push",
    ],
    "cmd": [
        "git push", "@git push >nul 2>&1", "echo it's & git push", "call git.cmd push", "if exist a git push",
        'if not "%A%"=="b" (git push) else (echo no)', 'start "" /wait git push', "set A=push&& git %a%",
        "for %r in (a b) do git push %r",
    ],
}  # fmt: skip
HARMLESS = {
    "bash": ["pwsh -c 'echo git push'", "cmd /c echo git push", "cat <<END\nRemove-Item a\nEND", "pwsh -enc !"],
    "powershell": [
        "'git push'", "echo 'a; git push'", 'Write-Host "a`"; git push"', "# git push", "@'\ngit push\n'@",
        "Remove-Item a -WhatIf", "git push --dry-run", "New-Item -ItemType Directory a", "$a = 'git push'",
        "apply_patch <<'END'\n git push\nEND", "ls a 2>$null",
    ],
    "cmd": ["rem git push", "echo a ^& git push", 'echo "a & git push"', ":: git push", "dir > NUL"],
}  # fmt: skip
# A path is marked + when written, - when deleted and < when read.
PATHS = {
    "bash": {
        r"Remove-Item -Recurse a\b": "-a/b",
        r"cmd /c del /q a\b": "-a/b",
        r"pwsh -wd a -c 'rm b\c'; rm d\e": "-a/b/c -de",
        r'cd a; rm "C:\b\c"; cd D:/; rm e': "-C:/b/c -D:/e",
    },
    "powershell": {
        r"Remove-Item -Recurse -Force -ErrorAction SilentlyContinue .\a\b, 'c'": "-a/b -c",
        r"rm -r -fo a\b; del -LiteralPath:c; rm -rf d e": "-a/b -c -d -e",
        r"Remove-Item a -Include *.log": "-a/*.log",
        r"Get-ChildItem a\new -Filter *.log -Recurse | Remove-Item; ls b | rm": "-a/new/*.log -b/*",
        r"Set-Location a; Push-Location b; ni c; Pop-Location; cd ..\d; New-Item -Path e -Name f": "+a/b/c +d/e/f",
        r"Set-Content -Value x -Path a; 'x' | Out-File -Encoding utf8 b; Add-Content c x; 'x' >> d\e": "+a +b +c +d/e",
        r"Copy-Item a -Destination b\; Move-Item c\d e; Rename-Item f\g h": "+b/a +e +f/h -c/d -f/g",
        r"Get-Content -Tail 5 a\b; type c": "<a/b <c",
        r'$d = "a"; rm "$d\b" $env:USERPROFILE\c $other\d (Join-Path e f) "$(g)\h"': "-a/b -~/c",
        r"iwr https://example.com -OutFile a\b; git rm c\d": "+a/b -c/d",
    },
    "cmd": {
        r"cd /d C:\a && del /f /q b\*.txt & rmdir /s/q c": "-C:/a/b/*.txt -C:/a/c",
        r"copy /y a b\c & move d e & ren f\g h & echo x> i & type j": "+b/c +e +f/h +i -d -f/g <j",
        r'set "D=a" & if exist b rd /s %D%\b': "-a/b",
    },
}


def each(cases):
    return [(dialect, command) for dialect, commands in cases.items() for command in commands]


@pytest.mark.parametrize(("dialect", "command"), each(PUSHES))
def test_a_push_is_seen_in_every_spelling(dialect, command):
    assert find_effects(command, dialect).ops == {"git-push"}


@pytest.mark.parametrize(("dialect", "command"), each(HARMLESS))
def test_text_and_dry_runs_do_nothing(dialect, command):
    assert find_effects(command, dialect).ops == {"shell-run"}


@pytest.mark.parametrize(("dialect", "command"), each(PATHS))
def test_paths(dialect, command):
    effects = find_effects(command, dialect)
    marked = {"+": effects.writes, "-": effects.deletes, "<": effects.reads}
    assert [mark + path for mark, paths in marked.items() for path in paths] == PATHS[dialect][command].split()


@pytest.mark.parametrize(
    ("command", "op"),
    [
        ("npm.cmd publish", "npm-publish"),
        ("npm.ps1 publish", "npm-publish"),
        (r".\gradlew.bat deploy", "deploy"),
        ("Deploy.cmd", "deploy"),
        (r"pwsh -File .\scripts\deployProd.ps1", "deploy"),
        (r".venv\Scripts\python.exe -m alembic upgrade head", "migrate"),
        (r"py -3 .\manage.py migrate", "migrate"),
    ],
)
def test_programs_and_scripts_by_their_windows_names(command, op):
    assert find_effects(command, "powershell").ops == {op}


@pytest.mark.parametrize("dialect", ["powershell", "cmd"])
def test_every_half_typed_script_has_an_answer(dialect):
    script = "\n".join([*PUSHES[dialect], *HARMLESS[dialect], *PATHS[dialect]])
    for cut in range(0, len(script), 7):
        for part in (script[:cut], script[cut:]):
            effects = find_effects(part, dialect)
            assert effects.ops
            assert "\0" not in "".join(effects.writes + effects.deletes + effects.reads)


@pytest.mark.parametrize(("dialect", "piece"), [("powershell", "echo (a) 'b'; "), ("cmd", "echo a & ")])
def test_a_huge_script_is_read_to_its_end(dialect, piece):
    assert find_effects(piece * 3000 + "git push", dialect).ops == {"git-push"}


def test_endless_keywords_count_as_unread():
    assert find_effects("call " * 5000 + "git push", "cmd").is_unread
