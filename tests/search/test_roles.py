import pytest

from postil.protocol.extracted.records import Role
from postil.ranking.index.roles import role_of

PATHS = {
    Role.SOURCE: """src/flask/testing.py transports/mock.py cli/bench.py api/spec.py api/pod_spec.go k8s/PodSpec.java
        core/fixtures.py src/contest.py src/docs/render.py src/main/java/com/example/App.java""",
    Role.TEST: """tests/a.py a_test.go test_a.py a.spec.ts a_spec.rb spec/a.rb CartTest.java CartSpec.scala conftest.py
        __mocks__/a.js api_mock.go mock_api.go ref.bench.ts benchmarks/a.py Shop.Tests/A.cs""",
    Role.EXAMPLE: "examples/a.py docs/conf.py docs/src/a.py packages/a/docs/a.ts",
    Role.FOREIGN: "vendor/a.go a.pb.go",
    Role.DOC: "docs/history-api.md news_feed.md",
    Role.HISTORY: "CHANGES.rst CHANGELOG-old.md docs/releases/1.0.md NEWS-2.0.txt",
}


@pytest.mark.parametrize("role", PATHS)
def test_a_path_tells_the_role(role):
    paths = PATHS[role].split()
    assert {path: role_of(path, document=role.is_document) for path in paths} == dict.fromkeys(paths, role)
