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
import { dialog, openDialog, picking } from "./dialogs";
import { ignoreBlindPresses } from "./double-press";
import { Dungeons } from "./dungeons";
import { featuredSlot } from "./featured";
import { Feed } from "./feed";
import { keepFocus } from "./focus";
import { Header } from "./header";
import { Items } from "./items";
import { JoinDialog } from "./join";
import { listenToKeyboard } from "./keyboard";
import { followMe, followOthers } from "./levels";
import { Notes } from "./notes";
import { Notices, Refusals } from "./notices";
import { Overlay, overlayName, prepareOverlay } from "./overlay";
import { Overworld } from "./overworld";
import { Picker } from "./picker";
import { listenToPointer } from "./pointer";
import { closure, connect, playingAs, secret } from "./session";
import { Timeline } from "./timeline";

function Dialogs() {
	return dialog.value ?? (picking.value ? <Picker cell={picking.value} /> : null);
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
			<Dialogs />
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
	ignoreBlindPresses();
	listenToPointer();
	listenToKeyboard();
	keepFocus();
	followMe();
	effect(() => {
		if (mayPlay.value && !playingAs.peek()) openDialog(<JoinDialog />);
	});
} else {
	playingAs.value = null;
	prepareOverlay();
}
followOthers(mayPlay, featuredSlot);
if (secret) connect();
render(overlayName === null ? <Tracker /> : <Overlay />, document.body);
