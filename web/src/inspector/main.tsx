import "../shared/base.css";
import "./styles/layout.css";
import "./styles/list.css";
import "./styles/message.css";
import "./styles/guess.css";
import "./styles/change.css";
import { render } from "preact";
import { Shell } from "../shared/shell";
import { followTheme } from "../shared/theme";
import { Inspector } from "./inspector";

followTheme();
render(
	<Shell>
		<Inspector />
	</Shell>,
	document.body,
);
