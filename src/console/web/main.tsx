import { render } from "preact";
import { takeTokenFromUrl } from "./api.js";
import { App } from "./app.js";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/pages.css";
import "./styles/run.css";
import "./styles/chat.css";
import "./styles/feedback.css";

takeTokenFromUrl();
render(<App />, document.body);
