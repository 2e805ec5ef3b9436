-- With only `vim.lsp.start`, the code action adds a note through a draft file.
local t = require("driver")

t.start_primary()
vim.cmd.edit("prices.py")
vim.lsp.start({ name = "postil", cmd = t.serve, root_dir = vim.fn.getcwd() })
vim.lsp.inlay_hint.enable()
t.eventually(t.attached, { "postil", "primary" })
t.same(vim.fn.exists(":Postil"), 0)

vim.fn.cursor(6, 5)
t.pick("Add a note")
vim.lsp.buf.code_action()
t.write_draft({ "Heavy means over twenty", "", "The carrier says so." })
vim.cmd.buffer("prices.py")
t.sees({ 4 }, "[primary]def compute_tariff", "Heavy means over twenty")

local note = t.postil("note", "list").hits[1]
t.same({ note.body, note.author, note.anchors[1].symbol }, { "The carrier says so.", "user", "compute_tariff" })

vim.fn.cursor(4, 8)
vim.lsp.buf.hover()
t.eventually(function()
  return #t.rows_with("The carrier says so")
end, 1)
