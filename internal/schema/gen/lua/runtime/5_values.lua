-- The ops that give a field or an item its value.

local max_nesting = 8

-- fill_in gives a node a value that was not sent.
function Decoder:fill_in(node, value)
	node.unsent = true
	if type(value) == "table" then
		for _, op in ipairs(self.layout.structs[node.type.name]) do
			if op.kind == "field" then
				local child = self:open(node, op)
				child.value, child.stop = self:fill_in(child, value[op.name]), self.pos
			end
		end
	end
	return value
end

function value_ops.recall(d, op, record, node)
	local entries = history(d, op, record)
	for i = #entries, 1, -1 do
		if entries[i].frame <= d.link.pinfo.number then
			return d:fill_in(node, entries[i].value)
		end
	end
	return d:fill_in(node, op.default)
end

function value_ops.default(d, op, record, node)
	return d:bits(1) == 0 and d:fill_in(node, op.value) or d:value(op, record, node)
end

function value_ops.omissible(d, op, record, node)
	return d:left() < op.bits and d:fill_in(node, 0) or d:value(op, record, node)
end

function value_ops.optional(d, op, record, node)
	node.absent = d:bits(1) == 0
	return not node.absent and d:value(op, record, node) or nil
end

function value_ops.sized(d, op, record, node)
	return d:within(record.lengths[op.length], d.value, op, record, node)
end

function value_ops.inflate(d, op, record, node)
	local plain = inflate(d:bytes(record.lengths[op.length] or floor(d:left() / 8)), op.limit)
	local inner = new_decoder(plain, d.layout, d.link, d.root)
	inner.depth, node.inflated = d.depth, true
	return inner:value(op, record, node)
end

value_ops.int = Reader.integer

function value_ops.bool(d, op)
	return math.min(d:bits(op.bits), 1)
end

function value_ops.float(d, op)
	return (Struct.unpack((op.little and "<" or ">") .. (op.bits == 32 and "f" or "d"), d:bytes(floor(op.bits / 8))))
end

function value_ops.ipv4(d, op)
	local bytes = d:bytes(4)
	return ("%d.%d.%d.%d"):format((op.little and bytes:reverse() or bytes):byte(1, 4))
end

function value_ops.uuid(d)
	return ("%02x%02x%02x%02x" .. ("-%02x%02x"):rep(4) .. "%02x%02x%02x%02x"):format(d:bytes(16):byte(1, 16))
end

function value_ops.struct(d, op, record, node)
	local inner = new_record(node)
	inner.values = op.arguments and op.arguments(record.values, d) or inner.values
	d:run(d.layout.structs[op.name], inner)
	return inner.values
end

function value_ops.group(d, op, record, node)
	if d.depth == max_nesting then
		fail("messages nest more than %d deep", max_nesting)
	end
	d.depth = d.depth + 1
	local fields = d:message(node, op.name, record.values[op.tag])
	d.depth = d.depth - 1
	return fields
end

function value_ops.extern(d, op)
	local start, pass = d.pos, game.externs[op.name] or fail("only Go code can tell how long %s is", op.name)
	local value = pass(d)
	if game.extern_types[op.name] then
		return value
	end
	local length = floor((d.pos - start) / 8)
	d.pos = start
	return d:bytes(length)
end

local function at_most(count, op)
	return count <= (op.max or count) and count or fail("%.0f, where the limit is %d", count, op.max)
end

-- count returns how many units or items follow, if that is told before them.
function Decoder:count(op, record)
	local count = op.fixed or op.prefix and as_number(self:integer(op.prefix)) or record.lengths[op.count]
	return count and at_most(count, op)
end

function Decoder:units(op, record)
	if not op.sentinel then
		return self:count(op, record) or at_most(floor(self:left() / op.unit), op)
	end
	local count, size = 0, #op.sentinel
	while (self:peek(count * size, size) or fail("cut short: its end is missing")) ~= op.sentinel do
		count = count + 1
	end
	return at_most(count, op)
end

function value_ops.bytes(d, op, record)
	local bits = d:units(op, record) * op.unit
	local bytes, odd = d:bytes(floor(bits / 8)), bits % 8
	d:skip(#(op.sentinel or "") * 8)
	return odd == 0 and bytes or bytes .. string.char(d:bits(odd) * power[8 - odd])
end

function value_ops.text(d, op, record)
	return (to_utf8[op.encoding](value_ops.bytes(d, op, record)):match("^[^%z]*"))
end

function Decoder:more(op, count, read)
	if not op.sentinel then
		return count and read < count or not count and self:left() >= 8
	elseif op.or_end and self:left() < 8 then
		return false
	end
	return self:peek(0, #op.sentinel) ~= op.sentinel or not self:skip(#op.sentinel * 8)
end

function value_ops.list(d, op, record, node)
	local items, count, nameless = {}, d:count(op, record), { op[1] }
	while d:more(op, count, #node) do
		at_most(#node + 1, op)
		local item = d:open(node, nameless)
		items[#node], item.stop = d:value(op, record, item), d.pos
	end
	return items
end
