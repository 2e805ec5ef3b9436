-- Every `:Postil` command, its completion, the health check and the help file.
local t = require("driver")
local ODD = "50% of <b>%{1+1}</b> | quit"

local function listed(command, wanted)
  vim.fn.setqflist({})
  vim.cmd(command)
  t.eventually(function()
    return #vim.fn.getqflist() > 0
  end, true)
  local first = vim.fn.getqflist()[1]
  t.same({ vim.fn.fnamemodify(vim.fn.bufname(first.bufnr), ":."), first.lnum, first.text }, wanted)
  vim.cmd.cclose()
  return #vim.fn.getqflist()
end

local function shown(command, text)
  vim.cmd(command)
  t.eventually(function()
    return vim.bo.buftype
  end, "nofile")
  t.same(#t.rows_with(text) > 0, true)
  vim.cmd.normal("q")
end

t.start_primary()
t.load_plugin()
shown("Postil status", vim.fn.getcwd())
vim.cmd("Postil add Nowhere")
t.hears("not a file")

vim.cmd.edit("prices.py")
vim.fn.cursor(12, 1)
vim.cmd("Postil add " .. ODD)
t.sees({ 11 }, "def fuel_factor", ODD)
local id = t.postil("note", "list").hits[1].id
t.add_note("Ask Ada first", "OWNERS")

t.same(listed("Postil notes", { "prices.py", 11, ("lesson %s: %s"):format(id, ODD) }), 1)
local owners = t.postil("note", "list", "Ada").hits[1].id
t.same(listed("Postil notes all", { "OWNERS", 1, ("lesson %s: Ask Ada first"):format(owners) }), 2)
listed("Postil search compute_tariff", { "prices.py", 4, t.postil("query", "compute_tariff").hits[1].title })
shown("Postil show", ODD)

t.same(vim.fn.getcompletion("Postil s", "cmdline"), { "search", "show", "status" })
t.same(vim.fn.getcompletion("Postil search s", "cmdline"), {})
t.eventually(function()
  return vim.fn.getcompletion("Postil edit " .. id:sub(1, -2), "cmdline")
end, { id })

t.postil("note", "edit", id, "--body", "vim: set textwidth=13:")
vim.o.modeline = true -- It is off for root.
vim.cmd("Postil edit")
t.same(t.write_draft({ "Fuel is set monthly", "", "By finance." }), { "# " .. ODD, "", "vim: set textwidth=13:" })
t.same(vim.bo.textwidth, 0)
vim.cmd.buffer("prices.py")
t.sees({ 11 }, "def fuel_factor", "Fuel is set monthly")

vim.cmd("Postil add")
t.write_draft({ "Never round this", "", "Callers do." })
vim.cmd.buffer("prices.py")
t.sees({ 11 }, "def fuel_factor", "Never round this")

t.pick("Never round this")
vim.cmd("Postil archive")
t.sees({}, "def fuel_factor", "Never round this")
t.sees({ 11 }, "def fuel_factor", "Fuel is set monthly")
vim.cmd("Postil archive " .. id)
t.sees({}, "def fuel_factor", "Fuel is set monthly")

vim.cmd("Postil edit")
t.hears("There is no note here")
vim.cmd("Postil confirm nonesuch")
t.hears("[NOT_FOUND]")
vim.cmd("Postil frobnicate")
t.hears("There is no `frobnicate`")

local report = t.health()
t.same({ report:match("ERROR.*"), report:match("WARNING.*"), report:match("stored in") }, { nil, nil, "stored in" })

local help = vim.fn.readblob(t.given.plugin .. "/doc/postil.txt")
for _, name in ipairs(vim.fn.getcompletion("Postil ", "cmdline")) do
  t.same(help:match("%*:Postil%-(" .. name .. ")%*"), name)
end
