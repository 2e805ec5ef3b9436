import pytest

from postil.ranking.notes.duplicates import is_duplicate_text


def pairs(table):
    return [tuple(line.strip().replace("⏎", "\n").split(" ‖ ")) for line in table.strip().splitlines()]


SAME = pairs("""
    Run uv lock after changing dependencies ‖ run `uv lock`  after changing dependencies.
    It installs from the lock file, so packages are missing. ‖ It installs from the lock file so packages are missing
    Run The Tests First ‖ run the tests first!
    NEVER log JSON bodies ‖ Never log json bodies
    Do not edit the client ‖ Never edit the client
    不要手改翻译文件 ‖ 禁止手改翻译文件
    入账前先去重 ‖ 入账前要先去重
    DRAIN THE WORKERS ‖ drain the workers
    Don’t edit the generated client ‖ Do not edit generated client
    It can't be shared ‖ It cannot be shared
    The worker retries a failed job ‖ Workers retry failed jobs
    Thread-safe cache ‖ thread-safe cache
    Make sure tests pass ‖ make sure the test passes
    The test is flaky ‖ Tests are flaky
    Running migrations locks writes ‖ Run migrations locks writes
    Before a deploy, drain the workers ‖ Before the deploy drain workers
    Run the tests. Then deploy. ‖ Run the tests, then deploy
    Drain the⏎  workers first ‖ Drain the workers first
    Please keep it under 30MB ‖ Keep it under 30 MB
    Call `get_user()`. ‖ call get_user()
    导出 CSV 要带 BOM ‖ 导出CSV要带ＢＯＭ。
    否则 Excel 打开时中文会乱码。 ‖ 否则Excel打开时，中文会乱码
    微信支付回调会重复通知 ‖ 微信支付的回调会重复通知
    缓存过期了 ‖ 缓存过期
""")
DIFFERENT = pairs("""
    Always retry ‖ Never retry
    Do not always retry ‖ Never always retry
    Use http ‖ Use https
    Pass -r ‖ Pass -R
    Use get_user ‖ Use get_users
    Use `user` ‖ Use `users`
    Use userId ‖ Use userid
    Set PATH ‖ Set path
    Query the user table ‖ Query the users table
    Run make test ‖ Run make tests
    Call save! ‖ Call save
    Allow 5 MB ‖ Allow 5 Mb
    Wait 1.5 s ‖ Wait 15 s
    Wait 1.5 s ‖ Wait 1,5 s
    Use -1 ‖ Use 1
    Keep n > 0 ‖ Keep n >= 0
    Write C ‖ Write C++
    Write C# ‖ Write C
    cd .. ‖ cd .
    git add . ‖ git add
    No, retry ‖ No retry
    Delete user, data and logs ‖ Delete user data and logs
    Retry if it fails. Log it ‖ Retry. If it fails, log it
    Never deploy. On Friday we test ‖ Never deploy on Friday we test
    Never commit. Push to main ‖ Never commit push to main
    It is safe? ‖ It is safe.
    It is safe ‖ It was safe
    Fix the leak ‖ Fixed the leak
    Few tests fail ‖ A few tests fail
    Just restart it ‖ Restart it
    Use plan A today ‖ Use plan today
    Copy a to b ‖ Copy to b
    Staging is down ‖ Stage is down
    The universe ‖ The university
    General rules ‖ Generate rules
    Fails on Windows ‖ Fails on window
    Set it to "1" ‖ Set it to 1
    Join with ", " ‖ Join with ","
    if x:⏎    a()⏎    b() ‖ if x:⏎    a()⏎b()
    ```⏎Foo⏎``` ‖ ```⏎foo⏎```
    Deploy ✅ ‖ Deploy ❌
    Use x² ‖ Use x2
    Migrate before deploy ‖ Deploy before migrate
    可以并发 ‖ 不可以并发
    没提交 ‖ 别提交
    不，要重试 ‖ 不要重试
    等一分钟 ‖ 等十分钟
    目的地址 ‖ 目地址
    的确认 ‖ 确认
    删除的文件 ‖ 删除文件
    用不了缓存 ‖ 用不缓存
""")


@pytest.mark.parametrize(("first", "second"), SAME)
def test_a_difference_of_form_loses_nothing(first, second):
    assert is_duplicate_text(first, second)
    assert is_duplicate_text(second, first)


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_a_difference_of_meaning_is_kept(first, second):
    assert not is_duplicate_text(first, second)
    assert not is_duplicate_text(second, first)


@pytest.mark.parametrize("text", ["", ".", "`", "的", "```", "a\n\n b", *(first for first, _ in DIFFERENT)])
def test_a_text_says_the_same_as_itself_but_not_as_more(text):
    assert is_duplicate_text(text, text)
    assert not is_duplicate_text(text, text + " twice")
