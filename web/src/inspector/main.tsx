import "../shared/base.css";
import "./styles/layout.css";
import "./styles/list.css";
import "./styles/message.css";
import "./styles/workbench.css";
import { render } from "preact";
import { currentPage, Shell } from "../shared/shell";
import { followTheme } from "../shared/theme";
import { Inspector } from "./inspector";
import { Workbench } from "./workbench";

followTheme();
render(<Shell>{currentPage === "workbench" ? <Workbench /> : <Inspector />}</Shell>, document.body);
