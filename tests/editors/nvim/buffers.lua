-- Which buffers are served, by one process, and how options reach them.
local t = require("driver")

t.add_note("Ask Ada first", "OWNERS")
t.load_plugin({
  attach = function(buffer)
    return not vim.api.nvim_buf_get_name(buffer):find("plain.py$")
  end,
})
vim.cmd.edit("plain.py")
vim.cmd.new()
vim.cmd.edit("OWNERS")
vim.cmd.only()
t.same(vim.bo.filetype, "")
t.sees({ 1 }, "ada", "Ask Ada first")
t.same(vim.lsp.get_clients({ bufnr = vim.fn.bufnr("plain.py") }), {})

vim.cmd.edit(vim.fn.fnameescape(t.given.other .. "/fees.py"))
vim.cmd("Postil add Fees are flat")
t.sees({ 1 }, "def late_fee", "Fees are flat")
t.same(#vim.lsp.get_clients(), 1)

-- A hidden buffer catches up when it is shown again.
t.add_note("Grace has left", "OWNERS")
vim.cmd.buffer("OWNERS")
t.sees({ 1 }, "Grace has left")

vim.cmd.buffer("fees.py")
require("postil").setup({ inlay_hints = false })
t.eventually(t.flagged, { 1 })
t.sees({ 1 }, "■", "Fees are flat")
t.sees({}, "Fees are flat", "Fees are flat")

require("postil").setup({ inlay_hints = false, diagnostics = false, code_lenses = true })
t.eventually(t.flagged, {})
vim.api.nvim_buf_set_lines(0, 0, 0, false, { "import os" })
t.sees({ 2 }, "Fees are flat")
t.sees({ 3 }, "def late_fee")
