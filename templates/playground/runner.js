// Runs a source on a case as a build does, with a worker in place of each process.
const STALL_SECONDS = 60; // without a byte, while Python loads and starts
const LOAD_SECONDS = 5; // on top of the time limit, for the source's imports
const SCRIPT_OUTPUT_KB = 2048; // a script's record has no limits

// WebAssembly is slower than the Python that the limit was set for, and compiles each import anew.
const allowance = (seconds) => 3 * seconds + 2;

// Why a worker was ended. The outcome is that of an observation, or "stopped" by the reader.
class Ended extends Error {
  constructor(outcome, detail, printed) {
    super(detail);
    Object.assign(this, { outcome, printed });
  }
}

class Python {
  #worker;
  #pending;
  #printed = [];
  ended;

  constructor(setup, onProgress) {
    // A worker from a blob is bound by the page's security policy. One from a URL would not be.
    const entry = `import ${JSON.stringify(new URL("worker.js", import.meta.url))}`;
    const address = URL.createObjectURL(new Blob([entry], { type: "text/javascript" }));
    let bytes = 0;
    this.#worker = new Worker(address, { type: "module" });
    this.#worker.onerror = (event) => this.end("crashed", event.message || "its worker did not start");
    this.#worker.onmessage = ({ data }) => {
      if (this.ended) return;
      if (data.answer) this.#pending?.resolve(data.answer);
      else if (data.printed) this.#printed.push(...data.printed);
      else if ("snapshot" in data) setup.snapshot = data.snapshot;
      else if (data.flooded) this.end("crashed", `Stopped after printing more than ${setup.outputBytes >> 10} KB.`);
      else if (data.failed) this.end("crashed", this.started ? `Python stopped: ${data.failed}` : data.failed);
      else if (data.received && !this.started) {
        this.#pending.wait();
        onProgress((bytes += data.received));
      }
    };
    this.ready = this.ask(STALL_SECONDS, ["start", setup], `nothing arrived for ${STALL_SECONDS} s`)
      .then(() => (this.started = true), (error) => {
        if (error.outcome === "stopped") throw error;
        setup.snapshot &&= false; // in case it was the cause
        throw new Error(`Python could not be loaded from ${new URL(setup.runtime).host}: ${error.message}`);
      })
      .finally(() => URL.revokeObjectURL(address));
  }

  ask(seconds, request, late = `Stopped after ${+seconds.toFixed(2)} s.`) {
    let timer;
    return new Promise((resolve, reject) => {
      if (this.ended) return reject(this.ended);
      const wait = () => {
        clearTimeout(timer);
        timer = setTimeout(() => this.end("timeout", late), 1000 * seconds);
      };
      this.#pending = { resolve, reject, wait };
      this.#printed = [];
      this.#worker.postMessage(request);
      wait();
    }).finally(() => clearTimeout(timer));
  }

  end(outcome = "stopped", detail = "Stopped.") {
    this.#worker.terminate(); // nothing else stops every loop
    this.ended ??= new Ended(outcome, detail, new Uint8Array(this.#printed));
    this.#pending?.reject(this.ended);
  }
}

export class Runner {
  #python; // has run nothing of the reader's, unless a run is under way
  #case;
  #setup;
  #seconds;
  #onProgress;

  constructor(caseJson, runtime, scriptSeconds, onProgress) {
    this.#case = JSON.parse(caseJson); // for its settings only: values would not survive this
    this.#setup = { runtime, caseJson, outputBytes: (this.#case.limits?.output_kb ?? SCRIPT_OUTPUT_KB) << 10 };
    this.#seconds = allowance(this.#case.timeout ?? scriptSeconds);
    this.#onProgress = onProgress;
  }

  // Has a fresh Python ready, so that no run sees what an earlier one left behind.
  async prepare() {
    if (!this.#python || this.#python.ended) this.#python = new Python(this.#setup, this.#onProgress);
    const python = this.#python;
    await python.ready;
    return python;
  }

  stop() {
    this.#python?.end();
  }

  // Yields the answers of session.py, and `doing` for the status line.
  async *run(source) {
    try {
      let python = await this.prepare();
      const { fixtures } = this.#case;
      if (!fixtures) {
        yield { doing: "Running the script…" };
        return yield await this.#whole(python, ["script", source], "did not finish");
      }
      let loaded = false;
      for (let at = 0; at < fixtures.length; at++) {
        yield { doing: `Running fixture ${at + 1} of ${fixtures.length}…` };
        if (!loaded) {
          const answer = await this.#whole(python, ["load", source], "does not load");
          yield answer;
          if (answer.fault) return;
          loaded = true;
        }
        try {
          yield await python.ask(this.#seconds, ["observe", at]);
        } catch (error) {
          if (error.outcome === "stopped") throw error;
          yield { doing: `Fixture ${at + 1} ${error.outcome === "timeout" ? "timed out" : "crashed"}. Restarting Python…` };
          [python, loaded] = [await this.prepare(), false];
          yield await python.ask(STALL_SECONDS, ["stopped", at, error.outcome, error.message, error.printed]);
        }
      }
    } finally {
      this.stop();
    }
  }

  // Runs the source from its top, where a hang or a crash belongs to no fixture.
  #whole(python, request, fault) {
    return python.ask(this.#seconds + LOAD_SECONDS, request).catch((error) => {
      if (error.outcome === "stopped") throw error;
      return { fault: `The code ${fault}. ${error.message}`, printed: new TextDecoder().decode(error.printed.slice(0, 2000)) };
    });
  }
}
