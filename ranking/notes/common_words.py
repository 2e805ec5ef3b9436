"""Word lists for keyword recall. A few dozen notes cannot show which words are common, so these lists do."""

from postil.protocol.patterns import lazy_pattern
from postil.ranking.words import stem


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


EVERYDAY = _stems("""
    add after again all already also always another anything back bad because before best better both bug call cannot
    change check code come create different doesn don done down each else error even every fail few file find first fix
    function get give go good help here instead isn issue just keep know last let like line little long look make many
    may more most much must need never new next now off old once one only other out over own please problem put really
    right run same say see set show since some something start still sure take tell test thank thing think through
    time too try two up update use value very want way well without work write wrong yes
    问题 可以 需要 一个 这个 那个 使用 修改 代码 文件 现在 没有 不要 时候 用户 我们 改成 不能 不是 已经 还是 就是 所以
    因为 如果 但是 必须 所有 每个 里面 上面 时会 不会 一次 一直 进行 出现
""")
"""Words that any message might hold."""

SOFTWARE = _stems("""
    account action api app application argument array body branch browser build button case class click client close
    column command comment component config connection content count customer data database date day default delete
    dependency design detail directory display doc document edit element email end endpoint entry environment event
    example feature field filter folder form format group handle header hour icon id image import index input install
    item job key label layout level library limit link list load local log login main menu message method minute mode
    model module month move name number object open option order output package page parameter part path people place
    point process production project property query read record remove render replace report request response result
    return route row rule save screen script search second section select send server service setting side sign size
    sort source state status step store string style support system tab table target task team text title tool top
    total type unit url user variable version view web week window word
    页面 按钮 列表 数据 据库 接口 功能 显示 配置 设置 系统 服务 请求 返回 测试 项目 版本 字段 内容 信息 时间 名称 目录
    登录 输入 搜索 添加 删除 更新 生成 打开 提交 客户 前端 后端 环境 日志 状态 方法 函数 参数 默认 支持 处理 错误 失败
    文档 图片 消息 手机 记录 类型 结果 查询 链接 文字 地址 位置
""")
"""Words that are common in talk about any software."""

APPEARANCE = _stems("""
    align avatar background bold border button color colour corner css font footer icon logo margin padding pixel
    placeholder px sidebar theme tooltip blue gray green grey orange red yellow
    按钮 图标 颜色 字体 样式 背景 边框 圆角 居中 对齐 头像 间距
""")
"""Words about how something looks."""

IRREGULAR_FORMS = (
    ("overwrite", "overwritten", "overwrote"),
    ("send", "sent"),
    ("break", "broken", "broke"),
    ("hide", "hidden"),
    ("pay", "paid"),
    ("build", "built"),
    ("throw", "thrown", "threw"),
    ("sell", "sold"),
    ("hang", "hung"),
    ("index", "indices"),
    ("login", "log in", "sign in"),
)
"""Forms of one word that the stemmer does not bring together."""

PROBLEM_SYNONYMS = (
    ("twice", "duplicate", "double", "two times", "repeated", "重复", "两次", "两遍"),
    ("slow", "sluggish", "laggy", "takes forever", "很慢", "太慢", "变慢", "卡顿"),
    ("hang", "freeze", "frozen", "stuck", "stall", "卡住", "卡死"),
    ("crash", "panic", "segfault", "崩溃", "闪退"),
    ("missing", "lost", "lose", "disappear", "vanish", "丢失", "消失", "不见"),
    ("timeout", "timed out", "超时"),
    ("flaky", "intermittent", "sporadic", "偶发", "偶尔"),
    ("stale", "outdated", "out of date"),
    ("expire", "expiry", "expiration", "过期", "失效"),
    ("garbled", "mojibake", "gibberish", "乱码"),
    ("reject", "refuse", "denied", "拒绝"),
    ("blank", "empty", "空白", "白屏"),
    ("disconnect", "drop", "断开", "掉线", "断线"),
    ("oom", "out of memory", "内存溢出"),
    ("deadlock", "死锁"),
    ("leak", "泄漏", "泄露"),
    ("truncate", "cut off", "截断"),
)
"""Wordings of one problem. Whoever meets a fault seldom uses the words of whoever wrote it down."""

PROBLEM = lazy_pattern(
    r"n['’]t\b|(?:error|exception)\b|\b(?:why|fail\w*|cannot|not|no|never|nobody|nothing|wrong\w*|broke\w*|crash\w*|bugs?"
    r"|stuck|hangs?|slow\w*|keeps|still|again|twice|two times|lost|missing|says?|complain\w*|reports|gets|gives|got"
    r"|but|though|although|whenever|sometimes|suddenly|only|too|die[sd]|panic|fatal|warning)\b"
    r"|为什么|为啥|怎么|报错|失败|异常|不了|不到|不上|不对|不同步|不出|不开|没|却|总是|老是|一直|偶尔|结果|居然|都是|[错丢慢卡挂崩住]了"
)
"""Matches a message, in lower case, that reports a problem. Ignoring case would triple the time to compile it."""

INSTRUCTION = lazy_pattern(
    r"^\W*(?:(?:please|let['’]s|can you|could you) )?(?:add|make|change|rename|move|put|show|write|draft|create|update"
    r"|translate|give|set|list|sort|cent(?:er|re)|align|replace|remove|display|use)\b"
    r"|\bshould (?:be|become|have|look|show)\b|^(?:请|帮我)?(?:把|给|写|加)|改成|换成|[加换]一?个|调[大小]"
)
"""Matches a message, in lower case, that gives a plain instruction."""
