-- Types into a real Neovim that has the plugin, and reads what it shows.
-- Usage: nvim --clean -l neovim.lua highlighting|session PATH/TO/rilm
local scenario, rilm = arg[1], vim.fs.abspath(arg[2])
local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local folder = vim.fn.tempname()
vim.fn.mkdir(folder)
assert(vim.uv.fs_copyfile(here .. "/demo.mlir", folder .. "/demo.mlir"))

local plugin = vim.fs.normalize(here .. "/../../../editors/nvim")
local editor = vim.fn.jobstart(
  { vim.v.progpath, "--clean", "--embed", "--headless", "-n", "--cmd", ("lua vim.opt.rtp:prepend(%q)"):format(plugin) },
  { rpc = true, cwd = folder, env = { XDG_CACHE_HOME = folder, XDG_STATE_HOME = folder } }
)

local function evaluate(expression, ...)
  return vim.rpcrequest(editor, "nvim_exec_lua", "return " .. expression, { ... })
end

local function press(keys)
  vim.rpcrequest(editor, "nvim_input", keys)
end

--- Waits until the value of a Lua expression in the editor holds `expected`.
local function see(expression, expected)
  local seen
  local found = vim.wait(60000, function()
    if vim.rpcrequest(editor, "nvim_get_mode").blocking then
      return press("<CR>")
    end
    seen = tostring(evaluate(expression))
    return seen:find(expected, 1, true) ~= nil
  end, 50)
  if not found then
    error(("no %q in:\n%s\nMessages:%s"):format(expected, seen, evaluate("vim.fn.execute('messages')")), 2)
  end
end

local function text_of(buffer)
  return ("table.concat(vim.fn.getbufline(%s, 1, '$'), '\\n')"):format(buffer)
end

local source, side_view, output = text_of("'demo.mlir'"), text_of("'rilm://lowered'"), text_of("'rilm://output'")
local popup = text_of("vim.fn.winbufnr(vim.b.lsp_floating_preview or -1)")
local errors = "vim.diagnostic.get(0, { severity = 'ERROR' })"

local scenarios = {}

function scenarios.highlighting()
  see("vim.bo.filetype .. ' ' .. vim.bo.commentstring", "mlir // %s")
  press("/arith.mulf<CR>")
  see("vim.inspect(vim.treesitter.get_captures_at_cursor())", "function.builtin")
  press("ggO// CHECK: arith.mulf<Esc>")
  see("vim.inspect(vim.treesitter.get_captures_at_cursor())", "keyword.directive")
  press(":checkhealth rilm<CR>")
  see(text_of("'%'"), "OK textobjects query")
  assert(not evaluate(text_of("'%'")):find("ERROR"), evaluate(text_of("'%'")))
end

function scenarios.session()
  see("#vim.lsp.get_clients({ name = 'rilm', bufnr = 0 })", "1")

  press("/mulf<CR>llal<Esc>")
  see(("vim.inspect(%s)"):format(errors), "arith.mullf")
  press(":lua vim.lsp.buf.code_action({ apply = true, filter = function(action) ")
  press("return action.title:find('arith.mulf') end })<CR>")
  see(source, "arith.mulf %x")
  see(("#%s == 0"):format(errors), "true")

  press("/tosa.reverse<CR>K")
  see(popup, "out[i, 4 - j] = in[i, j]")
  press("/GL.Exp<CR>")
  see(popup .. " == ''", "true")
  press("K")
  see(popup, "Exponentiation")

  press("gg:RilmShow llvm<CR>")
  see(side_view, "fmul")
  press("/mulf<CR>cwaddf<Esc>")
  see(side_view, "fadd")

  press("G:RilmRun<CR>")
  see(output, "42")
  see(output, "Succeeded.")
end

evaluate("vim.lsp.config('rilm', { cmd = { ..., 'lsp' } })", rilm)
if scenario == "highlighting" then
  evaluate("vim.lsp.enable('rilm', false)")
end
press(":edit demo.mlir<CR>")
scenarios[scenario]()
vim.fn.jobstop(editor)
