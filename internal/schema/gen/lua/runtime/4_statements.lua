-- The ops that make up a layout.

local unknown_body = { { kind = "field", name = "data", { kind = "bytes", unit = 8 } } }

function statements.field(d, op, record)
	record.values[op.name] = d:named(op, record).value
end

function statements.length(d, op, record)
	local value = d:named(op, record).value
	record.values[op.name] = value
	if op.scale then
		local length = (as_number(value) - op.offset) / op.scale
		if length < 0 or length % 1 ~= 0 then
			fail("a length of %s is impossible", tostring(value))
		end
		record.lengths[op.name] = floor(math.min(length, power[31]))
	end
end

function statements.frame(d, op, record)
	d:within(record.lengths[op.length], d.run, op, record)
end

function statements.expect(d, op, record)
	if tostring(d:named(op, record).value) ~= tostring(op.value) then
		fail("it should be %s", op.shown)
	end
end

-- A wrong checksum is marked, and reading goes on.
function statements.checksum(d, op, record)
	local bits, nodes = op[1].bits, record.node
	d.field = op.name
	local start = d:skip(bits)
	local covered = floor(d:left() / 8)
	d.pos = op.trailing and start + covered * 8 or start
	local node, index = d:named(op, record), #nodes
	d.pos = op.trailing and start or d.pos
	local right = crc32(d:peek(0, covered)) % power[bits]
	if node.value ~= right then
		node.should_be, d.root.wrong_checksum = ("0x%0" .. floor(bits / 4) .. "x"):format(right), true
	end
	d:within(covered, d.run, op.body, record)
	if op.trailing then
		d:skip(bits)
		table.insert(nodes, table.remove(nodes, index))
	end
end

function statements.select(d, op, record)
	local node, start, given = record.node, d.pos, record.given
	local tag = given or d:named(op, record).value
	local members = op.members[type(tag) == "userdata" and tostring(tag) or ("%d"):format(tag)] or op.otherwise or {}
	local member = members[d.link.from]
	if given and not member then
		fail("no layout for %s", tostring(tag))
	elseif op.rereading[member] then
		d.pos, node[#node] = start, nil
	elseif member and op[1].coding == "leb" and d.pos > start + 8 then
		d.pos = d.pos - 8
		if d:bits(8) == 0 then
			fail("it is longer than it need be")
		end
	end
	node.tags = node.tags or {}
	table.insert(node.tags, { name = op.name, value = tag })
	record.given, record.member = nil, member
	d:run(op.body, record)
end

function statements.continue(d, _, record)
	local group, message = d.layout.groups[record.member], d.layout.messages[record.member]
	if group then
		return d:enter(group, record)
	end
	record.group, record.node.message = nil, message
	d:run(message and message.body or unknown_body, record)
end

function statements.pad(d, op)
	d.field = "padding"
	d:skip(op.up_to and math.min(op.bits, d:left() - d:left() % 8) or op.bits)
end

function statements.align(d)
	d:skip(math.min(-d.pos % 8, d:left()))
end

-- A branch takes the first of its arms that holds.
function statements.branch(d, op, record)
	for _, arm in ipairs(op) do
		if not arm.when or arm.when(record.values, d) then
			return d:run(arm, record)
		end
	end
	if op.on then
		d.field = op.on
		fail("no layout for %s", tostring(record.values[op.on]))
	end
end

-- A session's entries keep the frames that set them, since Wireshark comes back
-- to frames in any order.
local function history(d, op, record)
	local session, key = d.link.connection.session, ("%s %d"):format(op.table, record.values[op.key])
	session[key] = session[key] or {}
	return session[key]
end

function statements.remember(d, op, record)
	if not d.link.pinfo.visited then
		table.insert(history(d, op, record), { frame = d.link.pinfo.number, value = record.values[op.value] })
	end
end
