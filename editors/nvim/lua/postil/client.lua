-- One `postil serve` for the whole editor, with a workspace folder for each project.
local config = require("postil.config")
local display = require("postil.display")
local margin = require("postil.margin")

local M = {}

local MARKERS = { "package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml", ".hg", ".svn" }

-- A server that is missing, broken or stopped on purpose is not tried again for every file.
local is_halted = false
local waiting = {}

---@return vim.lsp.Client?
function M.running()
  return vim.lsp.get_clients({ name = "postil" })[1]
end

function M.is_file(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == ""
    and name ~= ""
    and not name:find("^%a[%w+.-]+://")
    and vim.fn.isdirectory(name) == 0
end

--- A folder of the buffer's project. The server works out the root from it.
function M.folder(buffer)
  if M.is_file(buffer) then
    for folder in vim.fs.parents(vim.api.nvim_buf_get_name(buffer)) do
      if vim.fn.isdirectory(folder) == 1 then
        return folder
      end
    end
  end
  return vim.fn.getcwd()
end

--- What to tell the user if the server's program is not there.
function M.missing()
  local program = config.get().cmd[1]
  if vim.fn.executable(program) == 0 then
    return (
      "`%s` was not found. Run `pipx install .` in a clone of Postil, or give its path: "
      .. 'vim.g.postil = { cmd = { "/path/to/postil", "serve" } }'
    ):format(program)
  end
end

local function root_of(buffer)
  local folder = M.folder(buffer)
  return vim.fs.root(folder, ".git") or vim.fs.root(folder, MARKERS)
end

local function add_folder(client, root)
  local folder = { uri = vim.uri_from_fname(root), name = root }
  client.workspace_folders = client.workspace_folders or {}
  for _, known in ipairs(client.workspace_folders) do
    if known.uri == folder.uri then
      return
    end
  end
  table.insert(client.workspace_folders, folder)
  client:notify("workspace/didChangeWorkspaceFolders", { event = { added = { folder }, removed = {} } })
end

local function on_init(client)
  is_halted = false
  margin.style(client)
  for _, callback in ipairs(waiting) do
    vim.schedule(function()
      callback(client)
    end)
  end
  waiting = {}
end

local function start(buffer, options)
  local missing = not M.running() and M.missing()
  if missing then
    is_halted, waiting = true, {}
    return display.say(missing, vim.log.levels.WARN)
  end
  vim.lsp.start({
    name = "postil",
    cmd = config.get().cmd,
    root_dir = root_of(buffer),
    init_options = config.for_server(),
    handlers = margin.handlers,
    on_init = on_init,
    on_attach = function(client, attached)
      local root = root_of(attached)
      if root then
        add_folder(client, root)
      end
      margin.update(attached)
    end,
    on_exit = function()
      is_halted, waiting = true, {}
    end,
  }, {
    bufnr = buffer,
    attach = options.attach,
    reuse_client = function(client)
      return client.name == "postil" and not client:is_stopped()
    end,
  })
end

local function is_wanted(buffer)
  local wants = config.get().attach
  return vim.api.nvim_buf_is_loaded(buffer) and M.is_file(buffer) and (not wants or wants(buffer))
end

function M.attach(buffer)
  if not is_halted and is_wanted(buffer) then
    start(buffer, { attach = true })
  end
end

--- Call back with the client once it is ready, starting it if need be.
function M.with(buffer, callback)
  local client = M.running()
  if not client then
    table.insert(waiting, callback)
  end
  start(buffer, { attach = is_wanted(buffer) and true or false })
  if client then
    callback(client)
  end
end

--- Send a request and call back with its result. A refusal is shown to the user.
function M.request(buffer, method, params, callback)
  M.with(buffer, function(client)
    client:request(method, params, function(failure, result)
      if failure then
        display.say(failure.message, vim.log.levels.ERROR)
      elseif callback then
        callback(result)
      end
    end, vim.api.nvim_buf_is_valid(buffer) and buffer or nil)
  end)
end

function M.reconfigure()
  is_halted = false
  local client = M.running()
  if client then
    margin.style(client)
    client:notify("workspace/didChangeConfiguration", { settings = { postil = config.for_server() } })
  end
end

return M
