// Adds jobs to a BullMQ queue, works them off, and prints the nanoseconds that this took.
const { Queue, Worker } = require("bullmq");

async function main(host, port, jobs) {
  const connection = { host, port, maxRetriesPerRequest: null };
  const queue = new Queue("bench", { connection });
  await queue.waitUntilReady();
  const began = process.hrtime.bigint();
  for (let left = jobs; left > 0; left -= 1000) {
    const job = (_, n) => ({ name: "work", data: { n }, opts: { removeOnComplete: true } });
    await queue.addBulk(Array.from({ length: Math.min(left, 1000) }, job));
  }
  await new Promise((resolve, reject) => {
    let done = 0;
    new Worker("bench", async () => {}, { connection, concurrency: 100 })
      .on("completed", () => ++done === jobs && resolve())
      .on("failed", (_, error) => reject(error))
      .on("error", reject);
  });
  console.log(String(process.hrtime.bigint() - began));
  process.exit(0);
}

const [host, port, jobs] = process.argv.slice(2);
main(host, Number(port), Number(jobs));
