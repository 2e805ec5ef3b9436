local M = {}

--- Set options, over those of `vim.g.postil`. The plugin works without this call.
---@param options? table See `:help postil-options`.
function M.setup(options)
  local config = require("postil.config")
  config.set(options)
  for _, problem in ipairs(config.problems()) do
    require("postil.display").say(problem, vim.log.levels.WARN)
  end
  require("postil.client").reconfigure()
end

return M
