-- `:checkhealth postil`
local client = require("postil.client")
local config = require("postil.config")

local M = {}

local TIMEOUT_MS = 30000

local function check_folder(running, folder)
  local reply = running:request_sync("memory_status", { limit = 0, _meta = { root = folder } }, TIMEOUT_MS)
  if reply and reply.result then
    local status = reply.result
    vim.health.ok(("%s: %d indexed, stored in %s"):format(status.root, status.totals.files, status.index_folder))
  else
    local cause = reply and reply.err and reply.err.message or "The server did not answer."
    vim.health.error(("%s: %s"):format(folder, cause), "Run `postil doctor` in that folder.")
  end
end

function M.check()
  vim.health.start("Postil")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Postil needs Neovim 0.11 or newer.")
  end
  for _, problem in ipairs(config.problems()) do
    vim.health.warn(problem)
  end
  local missing = client.missing()
  if missing then
    return vim.health.error(missing)
  end
  vim.health.ok("Found " .. vim.fn.exepath(config.get().cmd[1]))

  local running = client.running()
  if not running then
    local advice = { "Open a file, or run `:Postil status`.", "Its errors are in " .. vim.lsp.log.get_filename() }
    return vim.health.warn("The server is not running.", advice)
  end
  vim.health.ok(
    ("The server is running, version %s"):format(vim.tbl_get(running, "server_info", "version") or "unknown")
  )
  for _, folder in ipairs(running.workspace_folders or {}) do
    check_folder(running, vim.uri_to_fname(folder.uri))
  end
end

return M
