-- A missing program is reported once, with what to do, and `setup` can put it right.
local t = require("driver")

t.load_plugin({ cmd = { vim.fn.getcwd() .. "/absent", "serve" }, inlay = true })
vim.cmd.edit("prices.py")
vim.cmd.edit("plain.py")
t.hears("absent` was not found. Run `pipx install .`")
local report = t.health()
t.same(report:match("ERROR.*(was not found)"), "was not found")
t.same(report:match("no option `(%w+)`"), "inlay")
t.same(#t.messages, 1)

require("postil").setup({ cmd = t.serve })
vim.cmd.buffer("prices.py")
t.eventually(t.attached, { "postil" })
