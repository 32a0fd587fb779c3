import { describeModel } from "./api.js";
import { byId } from "./dom.js";
import { startFile } from "./file.js";
import { startText } from "./text.js";
import { startThreshold } from "./threshold.js";

try {
  const model = await describeModel();
  startThreshold(model);
  startText(model);
  byId("app").hidden = false;
  if (byId("key").value) byId("text").focus();
  await startFile(model);
} catch (error) {
  byId("start-problem").textContent = error.message;
}
