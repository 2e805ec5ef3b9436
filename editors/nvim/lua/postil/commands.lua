-- The subcommands of `:Postil`.
local client = require("postil.client")
local display = require("postil.display")

local M = {}

local MOST_NOTES = 500
local COMPLETION_TIMEOUT_MS = 2000

local function in_project(buffer, params)
  return vim.tbl_extend("error", params, { _meta = { root = client.folder(buffer) } })
end

local function execute(buffer, command, argument)
  argument.uri = client.is_file(buffer) and vim.uri_from_bufnr(buffer) or vim.uri_from_fname(client.folder(buffer))
  client.request(buffer, "workspace/executeCommand", { command = command, arguments = { argument } })
end

local function list(buffer, title, query)
  query = in_project(buffer, query)
  client.request(buffer, "memory_status", in_project(buffer, { limit = 0 }), function(status)
    client.request(buffer, "query_memory", query, function(answer)
      display.hits(title, answer, status.root)
    end)
  end)
end

local function needs_file(buffer)
  if not client.is_file(buffer) then
    display.say("This buffer is not a file. Open one first.", vim.log.levels.WARN)
    return true
  end
end

--- Call back with the id given, or else that of a note for which the server offers `command` at the cursor.
local function choose(buffer, id, command, none, callback)
  if id ~= "" then
    return callback(id)
  elseif needs_file(buffer) then
    return
  end
  local position = { line = vim.fn.line(".") - 1, character = 0 }
  local params = {
    textDocument = { uri = vim.uri_from_bufnr(buffer) },
    range = { start = position, ["end"] = position },
    context = { diagnostics = {} },
  }
  client.request(buffer, "textDocument/codeAction", params, function(actions)
    local offered = vim.tbl_filter(function(action)
      return type(action.command) == "table" and action.command.command == command
    end, actions or {})
    local function take(action)
      if action then
        callback(action.command.arguments[1].id)
      end
    end
    if #offered == 0 then
      display.say(none .. " Move to one, or give its id.", vim.log.levels.WARN)
    elseif #offered == 1 then
      take(offered[1])
    else
      local function title_of(action)
        return action.title
      end
      vim.ui.select(offered, { prompt = "Which note?", format_item = title_of }, take)
    end
  end)
end

local function note_ids(buffer)
  local running = client.running()
  local query = in_project(buffer, { type = "note", limit = MOST_NOTES })
  local reply = running and running:request_sync("query_memory", query, COMPLETION_TIMEOUT_MS, buffer)
  return vim.tbl_map(function(hit)
    return hit.id
  end, reply and reply.result and reply.result.hits or {})
end

local function on_note(command, none)
  return {
    complete = note_ids,
    run = function(buffer, given)
      choose(buffer, given, command, none or "There is no note here.", function(id)
        execute(buffer, command, { id = id })
      end)
    end,
  }
end

local SUBCOMMANDS = {
  confirm = on_note("postil.confirmNote", "There is no note in doubt here."),
  edit = on_note("postil.editNote"),
  archive = on_note("postil.archiveNote"),
  show = {
    complete = note_ids,
    run = function(buffer, given)
      choose(buffer, given, "postil.editNote", "There is no note here.", function(id)
        client.request(buffer, "read_memory", in_project(buffer, { ref = id }), function(result)
          display.text(result.text)
        end)
      end)
    end,
  },
  add = {
    run = function(buffer, title)
      if not needs_file(buffer) then
        execute(buffer, "postil.addNote", { line = vim.fn.line(".") - 1, title = title ~= "" and title or nil })
      end
    end,
  },
  search = {
    run = function(buffer, words)
      words = words ~= "" and words or vim.fn.expand("<cword>")
      list(buffer, "Postil: " .. words, { query = words })
    end,
  },
  notes = {
    complete = function()
      return { "all" }
    end,
    run = function(buffer, which)
      if which ~= "" and which ~= "all" then
        return display.say("Use `:Postil notes` or `:Postil notes all`.", vim.log.levels.ERROR)
      end
      local files = which == "" and client.is_file(buffer) and { vim.api.nvim_buf_get_name(buffer) } or nil
      list(buffer, "Postil: notes", { type = "note", files = files, limit = MOST_NOTES })
    end,
  },
  status = {
    run = function(buffer)
      client.request(buffer, "memory_status", in_project(buffer, { limit = 5 }), function(status)
        display.text(status.text)
      end)
    end,
  },
}

local function names()
  return vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))
end

function M.run(line)
  local name, rest = vim.trim(line):match("^(%S*)%s*(.*)$")
  local subcommand = SUBCOMMANDS[name == "" and "notes" or name]
  if not subcommand then
    return display.say(("There is no `%s`. Use %s."):format(name, table.concat(names(), ", ")), vim.log.levels.ERROR)
  end
  subcommand.run(vim.api.nvim_get_current_buf(), rest)
end

function M.complete(lead, line)
  local name = line:match("P%a*%s+(%S+)%s")
  local complete = name and (SUBCOMMANDS[name] or {}).complete
  local words = complete and complete(vim.api.nvim_get_current_buf()) or name and {} or names()
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
