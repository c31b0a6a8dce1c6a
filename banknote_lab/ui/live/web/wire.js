// Requests to Python, one at a time. Streamlit may merge or drop reruns, so a request that is not
// answered is sent again, and Python acts on each id only once.

const PATIENCE_MS = 4000;

export class Wire {
  constructor(send) {
    this.send = send;
    this.waiting = null;
  }

  ask(request) {
    this.waiting = { ...request, id: Math.random().toString(36).slice(2) };
    const attempt = (tries) => {
      this.send({ ...this.waiting, tries });
      this.timer = setTimeout(attempt, PATIENCE_MS * (tries + 1), tries + 1);
    };
    attempt(0);
  }

  /** The request that a message answers, if it is the awaited one. */
  settle({ id }) {
    const request = this.waiting;
    if (!request || request.id !== id) return null;
    this.close();
    return request;
  }

  close() {
    clearTimeout(this.timer);
    this.waiting = null;
  }
}
