"""A credential in a file is masked where it stands, and everything else is left alone."""

import json
import tomllib

import pytest
from ruamel.yaml import YAML

from postil.extractors.text.credentials import mask_credentials
from postil.memory.workspace.file_filter import is_secret

MASKED = [
    ("compose.yaml", "environment:\n  STRIPE_KEY: plumjam\n  URL: amqp://shop:a/plumjam@queue\n"),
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
    ("login.yaml", "kind: Secret\ndata: {one: plumjam, two: 'plumjam'}\n"),
    (
        "login.json",
        '{\n  "data": {\n    "one": "plumjam",\n    "two": "{\\"a\\": plumjam}"\n  },\n  "kind": "Secret"\n}',
    ),
    ("login.json", '{"kind":"Secret","stringData":{"one":"plumjam"}}'),
    ("compose.yaml", 'test: ["CMD", "mysqladmin", "ping", "-h", "localhost", "-pplumjam"]\n'),
    ("compose.yaml", "test:\n  - CMD\n  - mariadb-admin\n  - ping\n  - -h\n  - localhost\n  - -pplumjam\n"),
    ("compose.yaml", 'test: ["CMD", "redis-cli", "-a", "plumjam", "ping"]\n'),
    ("compose.yaml", "test: redis-cli -a plumjam ping\n"),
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
    ("deploy.sh", 'curl -H "Authorization: Bearer plumjam" $URL\ndocker login --password plumjam\n'),
    (".env.example", "PRIVATE_KEY=-----BEGIN PRIVATE KEY-----\nMIIplumjam0123456789\n-----END PRIVATE KEY-----\n"),
    ("messages-service/application.yml", "password: plumjam\n"),
    ("values/strings.xml", '<string name="maps_key">plumjam0123456789abcd</string>'),
    ("application.yml.prod", "password: plumjam\n"),
    ("application.yml", "private_key: | # rotated yearly\n  plumjam\n\n  plumjam\nport: 1\n"),
    ("application.yml", 'password: "plumjam\n  plumjam"\nport: 1\n'),
    ("application.yml", "passwords:\n  admin: plumjam\ntokens: [plumjam, plumjam]\nsecret:\n  value: plumjam\n"),
    ("application.yml", "mysql: root:plumjam@tcp(db)/shop\noracle: jdbc:oracle:thin:shop/plumjam@db\n"),
    ("database.yml", 'password: <%= ENV.fetch("PW") { "plumjam" } %>\n'),
    ("compose.yaml", 'a: redis --requirepass plumjam\nb: ["--password", "plumjam"]\nc:\n- --token\n- plumjam\n'),
    ("pod.yaml", "env:\n- value: plumjam\n  name: DB_PASSWORD\n- {name: API_KEY, value: plumjam}\n"),
    ("all.yaml", "items:\n- kind: Secret\n  data:\n    anything: plumjam\n"),
    ("secret.tpl.yaml.j2", "kind: Secret\ndata:\n{{- if .Values.on }}\n  anything: plumjam\n{{- end }}\n"),
    ("app.properties", "password=plum\\\n  plumjam\nport=1\n"),
    ("app.json", '{"password":\n "plumjam",\n "adminPassword": {"value": "plumjam"}}'),
    ("app.json", '{"Db": "Server=db;Password=1234;Pwd=plumjam", "port": 1}'),
    ("hive-site.xml", "<name>ConnectionPassword</name>\n<value>plumjam</value>"),
    ("phpunit.xml", '<env name="DB_PASSWORD" force="true" value="plumjam"/><add value="plumjam" key="ApiKey"/>'),
    ("App.csproj", "<CertificatePassword>plumjam</CertificatePassword>"),
    ("build.gradle", "storePassword 'plumjam'\n"),
    ("build.gradle.kts", 'storePassword = "plumjam"\n'),
    ("run.bat", "set DB_PASSWORD=plumjam\n"),
    ("redis.conf", 'requirepass "plumjam"\nmasterauth plumjam # the same\n'),
    ("prod.tfvars", "password = <<EOF\nplumjam\nEOF\n"),
    ("seed.sql", f"INSERT INTO users VALUES ('ann', '$2a$10$plumjam{'x' * 46}');"),
    ("config.js", "export default {password: process.env.PW || 'plumjam', secret: `plumjam`}"),
    ("settings.py", 'PASSWORD = os.getenv("PW_1", "plumjam")\nSECRET_KEY = (\n    "plumjam"\n)\nTOKEN = b"plumjam"\n'),
    ("load.ipynb", '"password = \\"plumjam\\"\\n",\n"%env API_KEY=plumjam\\n"\n'),
]
KEPT = [
    ("app.yml", "registry: http://localhost:4873/@shop/cart\nunique_key: id\n"),
    ("lang/de/settings.php", "<?php return ['users_password' => 'Benutzerpasswort'];"),
    ("locales/de.json", '{"password": "Passwort"}'),
    ("config/routes.rb", 'get "/login/forgot_password" => "login#forgot_password"\n'),
    ("values.yaml", "existingSecret: shop-login\nimagePullSecrets:\n  - registry\n"),
    ("crd.yaml", "description: |\n  Where to read the\n  token from.\n"),
    ("all.yaml", "kind: Secret\n---\nkind: ConfigMap\ndata:\n  colour: plum\n"),
    ("deploy.sh", 'curl -H "Authorization: Bearer $TOKEN" $URL\n'),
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
    ("colours.json", '{"kind": "ConfigMap", "data": {"colour": "plum"}}'),
    ("compose.yaml", 'test: ["CMD", "mysqladmin", "ping", "-p$$DB_PASSWORD"]\n'),
    ("start.sh", "docker run --name mariadb -p3306:3306 mariadb\nmariadb -u shop -p shop\n"),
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


def test_the_command_after_a_masked_variable_stays():
    assert mask_credentials("a.sh", "PGPASSWORD=plumjam psql shop\n") == "PGPASSWORD=REDACTED psql shop\n"


def test_a_template_of_secrets_is_read_and_the_real_file_is_not():
    templates = [".env.example", ".env.example.complete", ".env.local.sample", "chart/templates/db/secret.yaml"]
    templates += ["locales/de/password.json"]
    secrets = [".env", ".env.local", "prod.env", "k8s/secret.yaml", "templates/.env"]
    assert list(filter(is_secret, templates + secrets)) == secrets
