import { describeModel, useKey } from "./api.js";
import { byId } from "./dom.js";
import { startFile } from "./file.js";
import { startText } from "./text.js";

async function start({ hasKey }) {
  try {
    const model = await describeModel();
    byId("start-problem").textContent = "";
    byId("key-form").hidden = true;
    byId("app").hidden = false;
    startText(model);
    startFile(model);
    if (hasKey) byId("text").focus();
  } catch (error) {
    if (error.status !== 401) {
      byId("start-problem").textContent = error.message;
      return;
    }
    byId("start-problem").textContent = hasKey ? "That key is wrong. Ask whoever runs this server." : "";
    byId("key-form").hidden = false;
    byId("key").select();
  }
}

byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  useKey(byId("key").value.trim());
  start({ hasKey: true });
};

start({ hasKey: false });
