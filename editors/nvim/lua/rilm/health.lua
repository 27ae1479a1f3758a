local M = {}

local function check_server()
  vim.health.start("Server")
  local command = vim.lsp.config.rilm.cmd
  if type(command) ~= "table" then
    return vim.health.info("`cmd` is a function of your own")
  end
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(("`%s` was not found"):format(command[1]), require("rilm.server").install_advice)
  end
  local result = vim.system({ command[1], "--version" }, { text = true }):wait(5000)
  if result.code ~= 0 then
    return vim.health.error(("`%s --version` failed: %s"):format(command[1], result.stderr))
  end
  vim.health.ok(("%s (%s)"):format(vim.trim(result.stdout), vim.fn.exepath(command[1])))
end

local function check_parser()
  vim.health.start("Tree-sitter")
  local failure = "the build is still running"
  local done = false
  require("rilm.parser").load(function(reason)
    done, failure = true, reason
  end)
  vim.wait(60000, function()
    return done
  end)
  if failure then
    return vim.health.error("no parser: " .. failure, "It needs `cc`, and the whole of rilm's repository.")
  end
  vim.health.ok("the parser is loaded")
  for _, name in ipairs({ "highlights", "locals", "folds", "indents", "textobjects" }) do
    local ok, query = pcall(vim.treesitter.query.get, "ir", name)
    if ok and query then
      vim.health.ok(name .. " query")
    else
      vim.health.error(("%s query: %s"):format(name, query or "not found"))
    end
  end
end

function M.check()
  check_server()
  check_parser()
end

return M
