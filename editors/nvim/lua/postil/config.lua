-- The options, from `vim.g.postil` and `setup`.
local M = {}

local SERVER_OPTIONS = { "inlay_hints", "code_lenses", "diagnostics", "drift" }
local TYPES = { cmd = "table", attach = "function", virtual_text = "boolean" }
for _, name in ipairs(SERVER_OPTIONS) do
  TYPES[name] = "boolean"
end

local from_setup = {}

local function given()
  return vim.tbl_extend("force", type(vim.g.postil) == "table" and vim.g.postil or {}, from_setup)
end

local function problem_with(name, value)
  if not TYPES[name] then
    return ("There is no option `%s`. See :help postil-options."):format(name)
  elseif name == "cmd" and not (type(value) == "table" and type(value[1]) == "string") then
    return 'The option `cmd` must be a list, such as { "postil", "serve" }.'
  elseif type(value) ~= TYPES[name] then
    return ("The option `%s` must be a %s."):format(name, TYPES[name])
  end
end

function M.set(options)
  from_setup = options or {}
end

--- A wrong option is left at its default, and `problems` names it.
function M.get()
  local options = { cmd = { "postil", "serve" }, virtual_text = true }
  for name, value in pairs(given()) do
    if not problem_with(name, value) then
      options[name] = value
    end
  end
  return options
end

--- Only what the user has set, so that Postil's own settings file decides the rest.
function M.for_server()
  local options, chosen = M.get(), vim.empty_dict()
  for _, name in ipairs(SERVER_OPTIONS) do
    chosen[name] = options[name]
  end
  return chosen
end

function M.problems()
  local problems = {}
  for name, value in vim.spairs(given()) do
    problems[#problems + 1] = problem_with(name, value)
  end
  return problems
end

return M
