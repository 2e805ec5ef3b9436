-- What the scenarios share: a user's set-up, a look at the screen, and Postil in another process.
local given = vim.json.decode(vim.env.GIVEN)
local M = { given = given, messages = {}, serve = vim.list_extend(vim.deepcopy(given.postil), { "serve" }) }

vim.o.columns, vim.o.lines = 220, 50
vim.cmd("filetype on")
vim.notify = function(text)
  table.insert(M.messages, text)
end

function M.start_primary()
  vim.lsp.config("primary", { cmd = given.primary, filetypes = { "python" } })
  vim.lsp.enable("primary")
end

function M.load_plugin(options)
  vim.g.postil = vim.tbl_extend("keep", options or {}, { cmd = M.serve })
  vim.opt.runtimepath:prepend(given.plugin)
  vim.cmd.runtime("plugin/postil.lua")
end

function M.screen()
  vim.cmd("redraw!")
  local rows = {}
  for row = 1, vim.o.lines do
    local cells = {}
    for column = 1, vim.o.columns do
      cells[column] = vim.fn.screenstring(row, column)
    end
    rows[row] = table.concat(cells):gsub("%s+$", "")
  end
  return rows
end

--- The numbers of the screen's rows that hold all of these texts, in this order.
function M.rows_with(...)
  local pattern, numbers = table.concat(vim.tbl_map(vim.pesc, { ... }), ".*"), {}
  for number, row in ipairs(M.screen()) do
    if row:find(pattern) then
      table.insert(numbers, number)
    end
  end
  return numbers
end

function M.same(got, wanted)
  if not vim.deep_equal(got, wanted) then
    local context = vim.trim(table.concat(M.screen(), "\n"):gsub("\n~", "")) .. "\n" .. vim.inspect(M.messages)
    error(("wanted %s, got %s\n%s"):format(vim.inspect(wanted), vim.inspect(got), context), 2)
  end
end

function M.eventually(probe, wanted)
  local got
  vim.wait(given.timeout, function()
    got = probe()
    return vim.deep_equal(got, wanted)
  end, 100)
  M.same(got, wanted)
end

function M.sees(rows, ...)
  local texts = { ... }
  M.eventually(function()
    return M.rows_with(unpack(texts))
  end, rows)
end

function M.hears(text)
  M.eventually(function()
    return table.concat(M.messages, "\n"):find(text, 1, true) and text
  end, text)
end

--- The lines, from 1, of the current buffer's hint diagnostics.
function M.flagged()
  return vim.tbl_map(function(diagnostic)
    return diagnostic.lnum + 1
  end, vim.diagnostic.get(0, { severity = vim.diagnostic.severity.HINT }))
end

function M.attached()
  return vim.fn.sort(vim.tbl_map(function(client)
    return client.name
  end, vim.lsp.get_clients({ bufnr = 0 })))
end

function M.postil(...)
  local done
  vim.system(vim.iter({ given.postil, { ... }, "--json" }):flatten():totable(), {}, function(result)
    done = result
  end)
  assert(vim.wait(given.timeout, function()
    return done ~= nil
  end))
  assert(done.code == 0, done.stderr)
  return vim.json.decode(done.stdout)
end

function M.add_note(title, place)
  return M.postil("note", "add", title, "The reason.", "--file", place).id
end

--- Answer the next menu with the entry that holds this text.
function M.pick(text)
  vim.ui.select = function(items, options, choose)
    for _, item in ipairs(items) do
      if options.format_item(item):find(text, 1, true) then
        return choose(item)
      end
    end
    error(("no %s among %s"):format(text, vim.inspect(vim.tbl_map(options.format_item, items))))
  end
end

--- Wait for a draft to open, then write and save it.
function M.write_draft(lines)
  M.eventually(function()
    return vim.api.nvim_buf_get_name(0):match("/drafts/")
  end, "/drafts/")
  local before = vim.api.nvim_buf_get_lines(0, 0, -1, false)
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  vim.cmd("silent write")
  return before
end

function M.health()
  vim.cmd("silent checkhealth postil")
  local report = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
  vim.cmd("bwipeout")
  return report
end

return M
