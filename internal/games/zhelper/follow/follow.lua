-- Lets 'retrowire follow' see where you are in The Legend of Zelda. Load it in FCEUX, BizHawk or Mesen.
-- It changes nothing in the game. It copies a few bytes of memory into one file, which that command reads.

assert(io and os, "In Mesen, allow access to I/O and OS functions in the script window's settings.")

local path = {{if .File}}{{lua .File}}{{else}}(os.getenv("USERPROFILE") or os.getenv("HOME")) .. {{lua (print "/" .DefaultName)}}{{end}}

-- Each is an address and a number of bytes.
local spans = {
{{- range .Spans}}
	{ {{- printf "0x%04x, %d" .Address .Size -}} },
{{- end}}
}

local read = memory and memory.readbyte -- FCEUX
if emu.memType then -- Mesen
	read = function(address) return emu.read(address, emu.memType.nesDebug or emu.memType.cpuDebug, false) end
elseif memory.read_u8 then -- BizHawk
	read = function(address) return memory.read_u8(address, "System Bus") end
end

local written, writtenAt

-- The file is also written once a second, which shows that the emulator still runs.
local function report()
	local text = ""
	for _, span in ipairs(spans) do
		text = text .. string.format("%x", span[1])
		for i = 0, span[2] - 1 do
			text = text .. string.format(" %02x", read(span[1] + i))
		end
		text = text .. "\n"
	end
	if text == written and os.time() == writtenAt then
		return
	end
	local file, problem = io.open(path, "w")
	assert(file or written, problem) -- After the first time, a failure is a passing clash with a reader.
	if file then
		file:write(text)
		file:close()
		written, writtenAt = text, os.time()
	end
end

if emu.memType then
	emu.addEventCallback(report, emu.eventType.endFrame)
else
	while true do
		report()
		emu.frameadvance()
	end
end
