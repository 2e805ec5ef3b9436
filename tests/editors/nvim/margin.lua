-- A note saved elsewhere is drawn, follows unsaved edits, falls into doubt and is confirmed.
local t = require("driver")
local TITLE = "Zones are priced in cents"

t.start_primary()
t.load_plugin()
vim.cmd.edit("prices.py")
t.eventually(t.attached, { "postil", "primary" })
t.same(vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }), false)

local id = t.add_note(TITLE, "prices.py:5")
t.sees({ 4 }, "[primary]def compute_tariff(zone: str, weight: float) -> int:", TITLE)
t.same(t.flagged(), {})

vim.api.nvim_buf_set_lines(0, 0, 0, false, { "# Größe 🚚", "" })
t.sees({ 6 }, "[primary]def compute_tariff", TITLE)
vim.fn.setline(6, vim.fn.getline(6) .. "  # Größe 🚚 über alles")
t.sees({ 6 }, "[primary]def compute_tariff", "über alles", TITLE)
t.same(t.flagged(), {})

vim.fn.setline(8, "    if weight > 35:")
t.eventually(t.flagged, { 6 })
t.sees({ 6 }, "■", TITLE)

vim.fn.cursor(6, 5)
vim.cmd("Postil confirm")
t.eventually(t.flagged, {})
t.sees({ 6 }, "[primary]def compute_tariff", TITLE)
vim.cmd("silent write")
t.same(t.postil("note", "show", id).note.anchors[1].state, "current")

-- With no edit to repaint the line.
t.postil("note", "edit", id, "--title", "Zones are priced in pence")
t.sees({ 6 }, "[primary]def compute_tariff", "in pence")
t.postil("note", "archive", id)
t.sees({}, "in pence")
