-- A failure ends this script before its last line, which alone leaves with a status of 0.
local function await(what, holds)
	assert(vim.wait(60000, holds, 20), what .. " did not come")
end

local function type_keys(keys)
	vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "xt", false)
end

vim.fn.writefile({
	"protocol pong { transport tcp; port 4000; endian big; framing length }",
	"group Packet { length: u16 = size(rest); tag id: u8 }",
	"enum Side: u8 { left = 0 }",
}, "pong.wire")
vim.fn.writefile({ "protocol pong", "message Join = Packet(1) {", "type:Sde", "}" }, "join.wire")
vim.cmd("edit join.wire")

await("the mistake", function()
	local found = vim.diagnostic.get(0)[1]
	return found and found.lnum == 2 and found.col == 5 and found.message:find("did you mean Side")
end)
type_keys("3G$hii<Esc>")
await("the end of the mistake", function()
	return #vim.diagnostic.get(0) == 0
end)

for place, want in pairs({ [{ 2, 1 }] = "wireKeyword", [{ 3, 1 }] = "wireIdentifier", [{ 3, 6 }] = "wireType" }) do
	local got = vim.fn.synIDattr(vim.fn.synID(place[1], place[2], 1), "name")
	assert(got == want, got .. " is not " .. want)
end

-- These commands give up after a second, so a slow machine may need several tries.
await("the formatting", function()
	vim.cmd("WireFormat")
	return vim.fn.getline(3) == "\ttype: Side"
end)

type_keys("3G$")
local cursor = vim.lsp.util.make_position_params(0, "utf-16")
local offered = vim.lsp.buf_request_sync(0, "textDocument/completion", cursor, 60000)
assert(vim.inspect(offered):find('label = "Side"'), vim.inspect(offered))

await("the definition", function()
	pcall(vim.cmd, "normal! \29") -- Ctrl-]
	return vim.fn.expand("%:t") == "pong.wire" and vim.fn.line(".") == 3
end)

type_keys("<C-T>^K")
await("the hover", function()
	for _, window in ipairs(vim.api.nvim_list_wins()) do
		local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
		if vim.tbl_contains(lines, "In Join: 1 byte, at byte 3.") then
			return true
		end
	end
	return false
end)

vim.cmd("qall!")
