import "../shared/base.css";
import "./styles/layout.css";
import "./styles/cells.css";
import "./styles/maps.css";
import "./styles/panels.css";
import "./styles/dialogs.css";
import "./styles/overlay.css";
import { computed, effect } from "@preact/signals";
import { render } from "preact";
import { followTheme } from "../shared/theme";
import { Toasts } from "../shared/toast";
import { welcome } from "./board";
import { CheatSheet } from "./cheat-sheet";
import { Dungeons } from "./dungeons";
import { Feed } from "./feed";
import { Header, Notices, Refusals } from "./header";
import { Items } from "./items";
import { JoinDialog } from "./join";
import { listenToKeyboard } from "./keyboard";
import { followPlayers } from "./levels";
import { Notes } from "./notes";
import { Overlay, overlayName, prepareOverlay } from "./overlay";
import { Overworld } from "./overworld";
import { Picker } from "./picker";
import { listenToPointer } from "./pointer";
import { closure, connect, playingAs, secret } from "./session";
import { ResetDialog, SettingsDialog } from "./settings";
import { ShareDialog } from "./share";
import { Timeline } from "./timer";
import { dialog, picking } from "./windows";

const dialogs = {
	join: JoinDialog,
	share: ShareDialog,
	settings: SettingsDialog,
	keys: CheatSheet,
	reset: ResetDialog,
};

function Windows() {
	const Open = dialog.value && dialogs[dialog.value];
	return Open ? <Open /> : picking.value ? <Picker cell={picking.value} /> : null;
}

function Tracker() {
	if (!secret)
		return <Blank>This address needs the rest of its link. Open the whole link that your host gave you.</Blank>;
	if (closure.value?.final) return <Blank>{`${closure.value.reason} Ask your host for the current one.`}</Blank>;
	if (!welcome.value) return <Blank>{closure.value?.reason ?? "Connecting…"}</Blank>;
	return (
		<div class="tracker">
			<Header />
			<main>
				<Overworld />
				<Items />
				<Dungeons />
				<Timeline />
				<Notes />
				<Feed />
			</main>
			<Notices />
			<Windows />
			<Toasts />
		</div>
	);
}

function Blank({ children }: { children: string }) {
	return (
		<main class="blank-page stack">
			<h1>Zelda 1 tracker</h1>
			<p class="muted">{children}</p>
			<Refusals />
		</main>
	);
}

const mayPlay = computed(() => overlayName === null && welcome.value?.editable === true);

if (overlayName === null) {
	followTheme();
	listenToPointer();
	listenToKeyboard();
	effect(() => {
		if (mayPlay.value && !playingAs.peek()) dialog.value = "join";
	});
} else {
	playingAs.value = null;
	prepareOverlay();
}
followPlayers(mayPlay);
if (secret) connect();
render(overlayName === null ? <Tracker /> : <Overlay />, document.body);
