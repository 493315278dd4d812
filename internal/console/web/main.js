// Shows the login page or the console.

/** @import {Login} from "./api.js" */
import { Api, logIn, logOut, needsLogin } from "./api.js";
import { fill, h } from "./dom.js";
import { form, submitButton, textField } from "./forms.js";
import { applyTheme, brand, shell } from "./shell.js";
import { messageOf } from "./widgets.js";

// Session storage is this tab's alone, and outlasts a reload.
const storedLogin = "sorrel-login";

/** @param {Login} login */
function enter(login) {
  sessionStorage.setItem(storedLogin, JSON.stringify(login));
  const controller = new AbortController();
  const leave = () => {
    controller.abort();
    sessionStorage.removeItem(storedLogin);
  };
  // Another user's page must not turn into the default user's unasked.
  const api = new Api(login, (error) => {
    leave();
    if (login.user === "default") tryWithoutPassword(error.message);
    else askForLogin(error.message);
  }, controller.signal);
  shell(api, () => {
    leave();
    askForLogin("");
    logOut(login).catch(() => {}); // the token is forgotten, and will expire
  });
}

/** @param {string} notice */
function askForLogin(notice) {
  const user = textField("User", { placeholder: "default", autocomplete: "username" });
  const password = textField("Password", { type: "password", autocomplete: "current-password" });
  const submit = async () => enter(await logIn(user.read(), password.read()).catch((error) => {
    throw needsLogin(error) ? new Error("The user name or the password is wrong, or the user is turned off.") : error;
  }));
  document.title = "Log in · Sorrel";
  fill(document.body, h("main", { class: "login" }, h("div", { class: "card" }, brand(), h("h1", {}, `Log in to ${location.host}`),
    notice && h("p", { class: "notice", role: "status" }, notice), form([user.element, password.element], [submitButton("Log in")], submit))));
  password.element.querySelector("input")?.focus();
}

/** @param {string} notice */
function tryWithoutPassword(notice) {
  logIn("", "").then(enter, (error) => askForLogin(needsLogin(error) ? notice : messageOf(error)));
}

applyTheme();
const stored = sessionStorage.getItem(storedLogin);
if (stored) enter(JSON.parse(stored));
else tryWithoutPassword("");
