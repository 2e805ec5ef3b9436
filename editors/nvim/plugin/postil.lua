if vim.g.loaded_postil then
  return
end
vim.g.loaded_postil = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Postil needs Neovim 0.11 or newer.", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Postil", function(call)
  require("postil.commands").run(call.args)
end, {
  nargs = "*",
  desc = "Search project memory, and read or write its notes",
  complete = function(lead, line, column)
    return require("postil.commands").complete(lead, line:sub(1, column))
  end,
})

-- Scheduled, so that the file's type is known and a plugin manager has called `setup`.
local attach = vim.schedule_wrap(function(buffer)
  require("postil.client").attach(buffer)
  require("postil.margin").update(buffer)
end)

local group = vim.api.nvim_create_augroup("postil", {})

-- A note that is opened for editing may be an agent's, and must not set options.
vim.api.nvim_create_autocmd(
  "BufReadPre",
  { group = group, pattern = "*/drafts/note-*.md", command = "setlocal nomodeline" }
)

-- `vim.lsp.enable` would pass over files that have no type.
vim.api.nvim_create_autocmd({ "BufWinEnter", "BufWritePost" }, {
  group = group,
  callback = function(event)
    attach(event.buf)
  end,
})

for _, window in ipairs(vim.api.nvim_list_wins()) do
  attach(vim.api.nvim_win_get_buf(window))
end
