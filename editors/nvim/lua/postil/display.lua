-- Messages, windows and lists. Notes are written by others, so their text is only ever passed as data.
local M = {}

local DOUBTS = { changed = "code has changed", missing = "code not found" }

function M.say(text, level)
  vim.notify("Postil: " .. text, level or vim.log.levels.INFO)
end

--- Show plain text in a split that `q` closes.
function M.text(text)
  local lines = vim.split(text, "\r?\n")
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modeline = false
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].bufhidden = "wipe"
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, nowait = true })
  local height = math.max(3, math.min(#lines + 2, math.floor(vim.o.lines / 2)))
  vim.api.nvim_open_win(buffer, true, { split = "below", height = height })
end

local function item_of(hit, root)
  local place, text = hit, hit.title
  if hit.type == "note" then
    place = hit.anchors[1] or {}
    local doubt = vim.iter(hit.anchors):find(function(anchor)
      return DOUBTS[anchor.state] ~= nil
    end)
    text = ("%s %s: %s%s"):format(hit.kind, hit.id, hit.title, doubt and (" (%s)"):format(DOUBTS[doubt.state]) or "")
  end
  local path = type(place.path) == "string" and vim.fs.joinpath(root, place.path) or nil
  return {
    filename = hit.file or path,
    lnum = path and (type(place.line) == "number" and place.line or 1),
    text = text:gsub("%c", " "),
  }
end

--- Put the hits of a query in the quickfix list.
function M.hits(title, answer, root)
  if #answer.hits == 0 then
    return M.say(answer.text)
  end
  local items = vim.tbl_map(function(hit)
    return item_of(hit, root)
  end, answer.hits)
  vim.fn.setqflist({}, " ", { title = title, items = items })
  vim.cmd("botright copen")
  if #answer.remarks > 0 then
    M.say(table.concat(answer.remarks, " "))
  end
end

return M
