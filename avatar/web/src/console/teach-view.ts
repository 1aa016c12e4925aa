import { byId, element, setText } from "../shared/dom";
import { type Answer, type Change, call } from "./api";

const MOST_LISTED = 200; // The search finds the others.

/** A question to teach, the call that it came from, and the row that it probably means. */
interface Lesson {
  question: string;
  call?: string;
  row?: string;
}

const dialog = byId<HTMLDialogElement>("lesson");
const question = byId<HTMLInputElement>("lesson-question");
const search = byId<HTMLInputElement>("lesson-search");
const list = byId<HTMLSelectElement>("lesson-row");
const newAnswer = byId<HTMLTextAreaElement>("lesson-answer");
const oldFields = byId<HTMLFieldSetElement>("lesson-old");
const newFields = byId<HTMLFieldSetElement>("lesson-new");
const saveButton = byId<HTMLButtonElement>("lesson-save");
const problem = byId("lesson-problem");
let lesson: Lesson = { question: "" };
let answers: Answer[] = [];

export function teachButtons(about: Lesson): HTMLButtonElement[] {
  const add = about.row ? "Add to this answer" : "Add to an answer";
  return [add, "Write a new answer"].map((label) => {
    const onclick = () => begin(about, label, label !== add);
    return element("button", { className: "teach", onclick }, label);
  });
}

/** The form and the list of changes. `changed` asks for a fresh look at that list. */
export function teachView(changed: () => void): (changes: Change[]) => void {
  let latest: string | undefined;
  search.oninput = () => listAnswers(list.value);
  search.onkeydown = (event) => event.key !== "Enter"; // It would save.
  list.onchange = showChosen;
  byId("lesson-cancel").onclick = () => dialog.close();
  byId("lesson-form").onsubmit = (event) => {
    event.preventDefault();
    void save().then(changed);
  };
  byId("undo").onclick = () =>
    attempt(() => call("DELETE", `changes/${latest}`), byId("undo-problem")).then(changed);
  return (changes) => {
    if (changes.at(-1)?.id === latest) return;
    latest = changes.at(-1)?.id;
    const items = changes.toReversed().map(({ summary }) => element("li", {}, summary));
    byId("changes").replaceChildren(...items);
    byId("undo").hidden = !latest;
    setText(byId("undo-problem"), "");
  };
}

async function begin(about: Lesson, title: string, isNew: boolean): Promise<void> {
  [lesson, answers] = [about, []];
  [question.value, search.value, newAnswer.value] = [about.question, "", ""];
  oldFields.hidden = oldFields.disabled = isNew;
  newFields.hidden = newFields.disabled = !isNew;
  setText(byId("lesson-title"), title);
  setText(problem, "");
  listAnswers();
  dialog.showModal();
  (isNew ? newAnswer : search).focus();
  if (!isNew) await attempt(() => loadAnswers(about.row), problem);
}

async function loadAnswers(chosen?: string): Promise<void> {
  answers = await (await call("GET", "answers")).json();
  listAnswers(chosen);
}

function listAnswers(chosen?: string): void {
  const words = search.value.toLowerCase().split(/\s+/);
  const found = answers.filter(({ id, label, text }) =>
    words.every((word) => `${id} ${label} ${text}`.toLowerCase().includes(word)),
  );
  const listed = found.filter(({ id }, at) => at < MOST_LISTED || id === chosen);
  list.replaceChildren(...listed.map(({ id, label }) => element("option", { value: id }, label)));
  list.value = chosen ?? "";
  showChosen();
}

const chosenAnswer = () => answers.find(({ id }) => id === list.value);

function showChosen(): void {
  setText(byId("lesson-text"), chosenAnswer()?.text ?? "");
}

async function save(): Promise<void> {
  const old = newFields.hidden ? chosenAnswer() : undefined;
  const answer = old?.text ?? newAnswer.value;
  const body = { question: question.value, answer, row: old?.id, call: lesson.call };
  saveButton.disabled = true;
  if (await attempt(() => call("POST", "changes", body), problem)) dialog.close();
  // The file may have changed. If it cannot be read, the message on show already says so.
  else if (old) await loadAnswers(old.id).catch(() => {});
  saveButton.disabled = false;
}

async function attempt(step: () => Promise<unknown>, place: HTMLElement): Promise<boolean> {
  try {
    await step();
    setText(place, "");
    return true;
  } catch (error) {
    setText(place, (error as Error).message || "Sign in again.");
    return false;
  }
}
