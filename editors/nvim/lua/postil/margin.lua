-- Neovim draws hints, lenses and the text of diagnostics only when told to.
local config = require("postil.config")

local M = {}

-- Turning hints on also shows the other servers', so it is done only where there is a note to see.
-- It is done once, so a user who turns them off again is left in peace.
local function reveal(client, buffer, feature, method, params)
  local flag = "postil_revealed_" .. method:match("%w+$")
  if not feature.enable or vim.b[buffer][flag] or not client:supports_method(method, buffer) then
    return
  end
  params.textDocument = { uri = vim.uri_from_bufnr(buffer) }
  client:request(method, params, function(_, result)
    if result and #result > 0 and vim.api.nvim_buf_is_loaded(buffer) and not vim.b[buffer][flag] then
      vim.b[buffer][flag] = true
      feature.enable(true, { bufnr = buffer })
    end
  end, buffer)
end

local function reveal_hints(client, buffer)
  local last = { line = vim.api.nvim_buf_line_count(buffer), character = 0 }
  local range = { start = { line = 0, character = 0 }, ["end"] = last }
  reveal(client, buffer, vim.lsp.inlay_hint, "textDocument/inlayHint", { range = range })
end

local function reveal_lenses(client, buffer)
  reveal(client, buffer, vim.lsp.codelens, "textDocument/codeLens", {})
end

local function on_refresh(reveal_in)
  return function(failure, params, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    for buffer in pairs(client and client.attached_buffers or {}) do
      if vim.fn.bufwinid(buffer) ~= -1 then
        reveal_in(client, buffer)
      end
    end
    local usual = vim.lsp.handlers[context.method]
    return client and usual and usual(failure, params, context) or vim.NIL
  end
end

local current_hints = {}

-- After an edit, Neovim paints every server's last hints as soon as one server has answered, and fails on a
-- hint past the end of a line that has shrunk. It holds the tables we gave it, so an edit blanks them.
local function blank_on_edit(buffer, hints)
  local function blank()
    for _, hint in ipairs(current_hints[buffer] or {}) do
      hint.label, hint.paddingLeft, hint.position.character = "", false, 0
    end
    current_hints[buffer] = nil
    return true
  end
  if not current_hints[buffer] then
    vim.api.nvim_buf_attach(buffer, false, { on_lines = blank, on_reload = blank, on_detach = blank })
  end
  current_hints[buffer] = hints or {}
end

-- Neovim paints a line once for each version of its buffer, often before our answer is in.
-- A refresh makes it paint again.
local function on_hints(failure, hints, context)
  local buffer = context.bufnr
  if failure or not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local state = hints and #hints > 0 and vim.inspect({ context.version, hints }) or ""
  vim.lsp.handlers[context.method](failure, hints, context)
  if context.version == vim.lsp.util.buf_versions[buffer] then
    blank_on_edit(buffer, hints)
  end
  if vim.b[buffer].postil_hints ~= state and vim.lsp.get_client_by_id(context.client_id) then
    vim.b[buffer].postil_hints = state
    vim.lsp.handlers["workspace/inlayHint/refresh"](nil, nil, context)
  end
end

M.handlers = {
  ["textDocument/inlayHint"] = on_hints,
  ["workspace/inlayHint/refresh"] = on_refresh(reveal_hints),
  ["workspace/codeLens/refresh"] = on_refresh(reveal_lenses),
}

--- Catch up with a buffer that has come into view. Neovim refreshes no hints in a hidden one.
function M.update(buffer)
  local client = vim.api.nvim_buf_is_loaded(buffer) and vim.lsp.get_clients({ name = "postil", bufnr = buffer })[1]
  if client then
    M.handlers["workspace/inlayHint/refresh"](
      nil,
      nil,
      { client_id = client.id, method = "workspace/inlayHint/refresh" }
    )
    reveal_lenses(client, buffer)
  end
end

--- Show the text of Postil's diagnostics, unless the user has chosen a way to show everyone's.
function M.style(client)
  local general = vim.diagnostic.config() or {}
  if not (general.virtual_text or general.virtual_lines) then
    vim.diagnostic.config({ virtual_text = config.get().virtual_text }, vim.lsp.diagnostic.get_namespace(client.id))
  end
end

return M
