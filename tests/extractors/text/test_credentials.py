"""A credential in a file is masked where it stands, and everything else is left alone."""

import json
import tomllib

import pytest
from ruamel.yaml import YAML

from postil.extractors.text.credentials import mask_credentials

MASKED = [
    ("application.yml", "spring:\n  datasource:\n    password: plumjam\n    username: shop\n"),
    ("application.yml", "db:\n  password: 'plumjam' # ask first\n"),
    ("application.yml", "db:\n  password: ${DB_PASSWORD:plumjam}\n"),
    ("application.yml", "db:\n  password: &shared plumjam\n"),
    ("application.yml", "db: {user: shop, password: plumjam}\n"),
    ("application.yml", "db:\n  password:\n    plumjam\n  port: 1\n"),
    ("application.yml", "# password: plumjam\n"),
    ("application.yml", "signing-key: |\n  plumjam\n  second: plumjam\nport: 1\n"),
    ("application.yml", "api_keys:\n- plumjam\n- plumjam\nport: 1\n"),
    ("application.yml", "url: postgres://plum:plumjam@db/shop\n"),
    ("application.yml", "url: jdbc:mysql://db/shop?user=shop&password=plumjam&ssl=true\n"),
    ("compose.yaml", "environment:\n  - MYSQL_ROOT_PASSWORD=plumjam\n  - TZ=UTC\n"),
    ("compose.yaml", 'environment:\n  - "MYSQL_ROOT_PASSWORD=plumjam"\n'),
    ("pod.yaml", "env:\n  - name: DB_PASSWORD\n    value: plumjam\n"),
    ("pod.yaml", 'env:\n  - name: DB_PASSWORD\n    value: "plumjam"\n'),
    ("login.yaml", "kind: Secret\ndata:\n  anything: plumjam\nstringData:\n  file: |\n    plumjam\n"),
    ("app.properties", "spring.mail.password=plumjam with spaces\nspring.mail.port=25\n"),
    ("app.properties", "wx.appSecret = plumjam\n"),
    ("appsettings.json", '{"Db": "Server=db;User Id=sa;Password=plumjam;", "port": 1}'),
    ("app.json", '{\n  "clientSecret": "plumjam",\n  "tokens": ["plumjam"]\n}'),
    ("app.json", '{"env": [{"name": "API_TOKEN", "value": "plumjam"}]}'),
    ("app.json", '{"mapsKey": "plumjam0123456789abcd"}'),
    ("app.toml", '[db]\npassword = "plumjam"\nprivate_key = """\nplumjam\n"""\n'),
    ("app.ini", "[db]\npass = plumjam\n"),
    ("settings.xml", "<server><password>plumjam</password></server>"),
    ("beans.xml", '<property name="password" value="plumjam"/>'),
    ("Web.config", '<add key="ApiKey" value="plumjam" />'),
    ("context.xml", '<Resource username="shop" password="plumjam"/>'),
    ("hibernate.cfg.xml", '<property name="connection.password">plumjam</property>'),
    ("Info.plist", "<key>ApiKey</key>\n<string>plumjam</string>"),
    ("redis.conf", "port 6379\nrequirepass plumjam\n"),
    ("Dockerfile", "ENV DB_PASSWORD plumjam\nENV A=1 API_TOKEN=plumjam\n"),
    ("Makefile", "DB_PASSWORD ?= plumjam\n"),
    (".env.example", "SECRET_KEY=plumjam\nDEBUG=1\n"),
    ("main.tf", 'variable "db_password" {\n  type = string\n  default = "plumjam"\n}\n'),
    ("prod.tfvars", 'db_password = "plumjam"\n'),
    ("users.sql", "CREATE USER shop IDENTIFIED BY 'plumjam';\nALTER ROLE shop PASSWORD 'plumjam';\n"),
    ("shop/settings.py", 'SECRET_KEY = "plumjam"\nDATABASES = {"PASSWORD": "plumjam"}\n'),
    ("wp-config.php", "<?php\ndefine('DB_PASSWORD', 'plumjam');\n"),
    ("deploy.sh", "export API_TOKEN=plumjam\n"),
]
KEPT = [
    ("application.yml", "token:\n  expireTime: 30\n  header: Authorization\npassword_min_length: 8\n"),
    ("application.yml", "password: ${DB_PASSWORD}\nsecret: '{{ vault_secret }}'\nauth: true\ntoken:\n"),
    ("ci.yml", "permissions:\n  id-token: write\nenv:\n  GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}\n"),
    ("ci.yml", "uses: actions/checkout@8f4b7f84864484a7bf31766abe9204da3cbe65b3\nkey: pip-cache\n"),
    ("locales/en.json", '{"password": "Your password"}'),
    ("package.json", '{"dependencies": {"jsonwebtoken": "^9.0.0", "js-cookie": "3.0.5"}}'),
    ("main.tf", "password = var.db_password\n"),
    ("Login.vue", "<script>\nconst password = ref(form.password)\n</script>\n"),
    ("UserMapper.xml", '<update id="a">update hr set password = #{password} where id=#{id}</update>'),
    ("Makefile", "rotate-token: build\n\t./rotate\n"),
    ("deploy.sh", 'TOKEN="$(cat file)"\nPASSWORD=$1\n'),
    ("cart.py", 'token = "word"\n'),
]


@pytest.mark.parametrize(("path", "text"), MASKED)
def test_a_credential_is_masked_and_the_lines_stay(path, text):
    masked = mask_credentials(path, text)
    assert "plumjam" not in masked
    assert masked.count("\n") == text.count("\n")
    parse = {"yml": YAML().load, "yaml": YAML().load, "json": json.loads, "toml": tomllib.loads}
    if load := parse.get(path.rpartition(".")[2]):
        assert list(load(masked) or ()) == list(load(text) or ())


@pytest.mark.parametrize(("path", "text"), KEPT)
def test_what_is_no_credential_stays(path, text):
    assert mask_credentials(path, text) == text


def test_a_masked_number_leaves_json_valid():
    assert json.loads(mask_credentials("a.json", '{\n "password": 1234,\n "port": 1\n}')) == {
        "password": "REDACTED",
        "port": 1,
    }
