import { batch, type Signal, signal } from "@preact/signals";

/** A map whose readers are redrawn only when a key that they have read changes. */
export class SignalMap<V> {
	private readonly entries = new Map<string, Signal<V>>();

	constructor(private readonly absent: V) {}

	get(key: string): V {
		return this.entry(key).value;
	}

	set(key: string, value: V) {
		this.entry(key).value = value;
	}

	replace(values: ReadonlyMap<string, V>) {
		batch(() => {
			for (const [key, entry] of this.entries) if (!values.has(key)) entry.value = this.absent;
			for (const [key, value] of values) this.set(key, value);
		});
	}

	private entry(key: string): Signal<V> {
		const entry = this.entries.get(key) ?? signal(this.absent);
		this.entries.set(key, entry);
		return entry;
	}
}
