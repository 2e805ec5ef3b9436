"""Credentials are made up, and joined from pieces so that no scanner takes them for real ones."""

import re
from base64 import b64encode

import pytest

from postil.protocol import secrets
from postil.protocol.secrets import REMOVED, redact, secret_kind

NOISE = "".join(map("".join, zip("QWRTZPKMNBVCHJ", "gdfhjkmnbvcrtz", "73915284673915", strict=True)))
VALUE = NOISE[:12]
DASHES = "-" * 5
ISSUED = [
    ("sk" + "-" + NOISE, "an API key"),
    ("sk" + "-proj-" + NOISE, "an API key"),
    ("sk" + "-ant-api03-" + NOISE, "an Anthropic key"),
    ("gh" + "p_" + NOISE, "a GitHub token"),
    ("github" + "_pat_" + NOISE, "a GitHub token"),
    ("gl" + "pat-" + NOISE, "a GitLab token"),
    ("AK" + "IA" + NOISE[:16].upper(), "an AWS access key"),
    ("AS" + "IA" + NOISE[:16].upper(), "an AWS access key"),
    ("AI" + "za" + NOISE[:35], "a Google key"),
    ("xo" + "xb-" + NOISE, "a Slack token"),
    ("hooks.slack" + ".com/services/T01/B01/" + NOISE, "a Slack webhook"),
    ("np" + "m_" + NOISE, "an npm token"),
    ("py" + "pi-AgE" + NOISE, "a PyPI token"),
    ("sk" + "_live_" + NOISE, "a Stripe key"),
    ("h" + "f_" + NOISE, "a Hugging Face token"),
    (".".join(["ey" + "J" + NOISE] * 3), "a JSON web token"),
    *(
        (f"{DASHES}BEGIN {label}{DASHES}\n{NOISE}\n{DASHES}END {label}{DASHES}", "a private key")
        for label in ("RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK")
    ),
]


@pytest.mark.parametrize("frame", ["@", "Use @ here.", "请用@登录"])
@pytest.mark.parametrize(("token", "kind"), ISSUED, ids=[kind for _, kind in ISSUED])
def test_an_issued_token_is_named_and_removed(token, kind, frame):
    for spelling in (token, "\u200b".join(token)):
        assert secret_kind(frame.replace("@", spelling)) == kind
        assert redact(frame.replace("@", spelling)) == frame.replace("@", REMOVED)


@pytest.mark.parametrize(
    ("frame", "value"),
    [
        ('password = "§"', "swordfish"),
        ("DB_PASSWORD=§", "swordfish"),
        ("db:\n  password: §\n", "swordfish"),
        ('passphrase: "§"', "correct horse battery staple"),
        ('{"apiKey": "§", "n": 1}', VALUE),
        ("AWS_SECRET_ACCESS_KEY=§", NOISE),
        ("token: §", NOISE * 9),
        ("**Password:** `§`", VALUE),
        ("login --password=§ -v", VALUE),
        ("login --password § -v", VALUE),
        ("mysql -u root -p§ shop", VALUE),
        ("curl -u ann:§ localhost", VALUE),
        ("postgres://ann:§@db/shop", VALUE),
        ("redis://:§@cache", "p@" + VALUE),
        ("The password is §.", "hunter" + "2"),
        ("The password for the staging db is §, sadly", VALUE),
        ("密码：§", VALUE),
        ("数据库密码是§，别外传", VALUE),
        ("<password>§</password>", VALUE),
        ("password:\n  §", VALUE),
        ("https://§@host/repo", NOISE),
        ("the password is '§'", "swordfish"),
        ("Bearer §", NOISE),
        ("Authorization: Basic §", b64encode(f"ann:{VALUE}".encode()).decode()),
    ],
)
def test_a_value_is_known_by_its_name(frame, value):
    text = frame.replace("§", value)
    assert secret_kind(text)
    assert redact(text) == frame.replace("§", REMOVED)
    assert secret_kind(redact(text)) is None


@pytest.mark.parametrize(
    "text",
    [
        "The password is kept in the vault",
        "The password is argon2id-hashed",
        "token = get_token()",
        "token = self.oauth2_token",
        "password: str",
        "password: required",
        'api_key=os.environ["API_KEY"]',
        'api_key = "OPENAI_API_KEY"',
        "token: ${{ secrets.X }}",
        "API_TOKEN=$TOKEN",
        "API_KEY=<your-key>",
        "PASSWORD=xxx",
        'password="********"',
        "postgres://user:password@host",
        "http://localhost:8080/@me",
        "max_tokens=4096",
        "token: expired",
        "The secret is config/master2.key",
        "token: s3://bucket/x",
        "the password field2",
        "Bearer authentication",
        "Basic authentication",
        "task-" + NOISE,
        "risk-assessment-of-the-billing-run",
        "gh" + "p_" + "x" * 36,
        "Fixed in 7434b58d0c9a4e1f8b2a6c3d5e7f90123456abcd",
        "Request 3f2b8c1e-9d4a-4b7e-a1c5-0e6f7d8a9b2c",
        "密码是 bcrypt 加密的，密钥：见文档",
    ],
)
def test_ordinary_talk_passes(text):
    assert secret_kind(text) is None
    assert redact(text) == text


def test_each_secret_is_removed_once():
    token = ISSUED[0][0]
    assert redact(f"API_KEY={token} or {token}") == f"API_KEY={REMOVED} or {REMOVED}"


def test_a_private_key_that_is_cut_short_loses_its_body():
    assert redact(f"{DASHES}BEGIN PRIVATE KEY{DASHES}\n{NOISE}\nand so on") == f"{REMOVED}\nand so on"


@pytest.mark.parametrize("form", secrets._ISSUER_FORMATS.values())
def test_no_token_is_too_short_to_be_looked_for(form):
    shortest, _ = re._parser.parse(form).getwidth()
    assert shortest >= secrets._MIN_ISSUED_CHARS


def fixed_texts(parsed):
    """Each way through a pattern's alternatives, with a NUL for what is not fixed."""
    texts = [""]
    for operator, value in parsed:
        if operator.name == "BRANCH":
            pieces = [text for branch in value[1] for text in fixed_texts(branch)]
        elif operator.name == "IN" and all(member.name == "LITERAL" for member, _ in value):
            pieces = [chr(code) for _, code in value]
        else:
            pieces = [chr(value) if operator.name == "LITERAL" else "\0"]
        texts = [text + piece for text in texts for piece in pieces]
    return texts


@pytest.mark.parametrize("form", secrets._ISSUER_FORMATS.values())
def test_every_token_holds_a_clue(form):
    for text in fixed_texts(re._parser.parse(form)):
        assert any(clue in text for clue in secrets._ISSUER_CLUES), text


KEY_BEGIN, KEY_END = (f"{DASHES}{word} RSA PRIVATE KEY{DASHES}" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    "text",
    [
        "The file must start with {begin} or the gateway rejects it.",
        "It starts with {begin} and PKCS8EncodedKeySpec wants it to end with {end}.",
        "{begin} is parsed in src/main/java/com/example/security/KeyLoader.java",
        "{begin}\n...\n{end}",
        "{begin}\n<your key>\n{end}",
        "{begin}\nPasteYourPrivateKeyHere\n{end}",
        "{begin}\n" + "X" * 64 + "\n{end}",
        "`{begin}` is refused since " + "0a1b2c3d4e" * 4,
    ],
)
def test_talk_about_a_private_key_is_no_secret(text):
    assert secret_kind(text.format(begin=KEY_BEGIN, end=KEY_END)) is None


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\\n", " ", "\n> ", '\\n" +\n  "', "\n  12\t", "\n# "])
@pytest.mark.parametrize("last", [KEY_END, "and so on"])
def test_a_private_key_is_found_however_its_lines_are_joined(separator, last):
    text = separator.join([KEY_BEGIN, NOISE, NOISE, last])
    assert secret_kind(text) == "a private key"
    assert NOISE[:8] not in redact(text)
