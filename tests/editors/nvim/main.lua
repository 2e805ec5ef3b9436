-- Run one scenario, and exit with 1 if it fails.
local given = vim.json.decode(vim.env.GIVEN)
package.path = given.scripts .. "/?.lua;" .. package.path

-- The screen cannot be resized until start-up is over, which rules out `nvim -l`.
vim.api.nvim_create_autocmd("VimEnter", {
  nested = true,
  callback = function()
    local passed, failure = xpcall(dofile, debug.traceback, ("%s/%s.lua"):format(given.scripts, given.scenario))
    if not passed then
      print(failure)
    end
    vim.cmd(passed and "qall!" or "cquit")
  end,
})
