-- Asks the server to run a function or a test, and shows the output.
local panel = require("rilm.panel")
local server = require("rilm.server")

local function execute(command, target)
  local source = vim.uri_to_bufnr(target.uri)
  local client = server.client(source)
  if not client then
    return
  end
  local buffer = panel.open("output", "below")
  panel.write(buffer, "Running...")
  client:request("workspace/executeCommand", { command = command, arguments = { target } }, function(failure, result)
    result = result or { success = false, output = failure.message }
    panel.write(buffer, result.output .. (result.success and "\nSucceeded." or "\nFailed."))
  end, source)
end

return {
  run = function(target)
    execute("rilm.server.run", target)
  end,
  test = function(target)
    execute("rilm.server.test", target)
  end,
}
