package clients

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var screenshots = flag.String("screenshots", "", "a directory for pictures of the console's views")

// browser drives Chromium as a person would: by what the page says, with the mouse and the keyboard.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WindowSize(1280, 800), chromedp.WSURLReadTimeout(2*testkit.Timeout))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start otherwise
	}
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 800))

	// An exception or a breach of the content policy fails the test. A refused request is often what it is after.
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Type == chromedp.ConsoleException || m.Type == "error" && !strings.HasPrefix(m.Text, "Failed to load resource") {
				t.Errorf("the page reports: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-done
	})
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// await calls a JavaScript function until it returns something other than false, null or undefined.
func await[T any](b *browser, function string, args ...any) T {
	b.t.Helper()
	list, _ := json.Marshal(append([]any{}, args...))
	expression := fmt.Sprintf("(async () => (await (%s)(...%s)) || null)()", function, list)
	for deadline := time.Now().Add(testkit.Timeout); ; time.Sleep(20 * time.Millisecond) {
		result, err := chromedp.Run(b.ctx, chromedp.Evaluate[*T](expression, chromedp.EvalAwaitPromise))
		if result != nil {
			return *result
		}
		if time.Now().After(deadline) {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			b.t.Fatalf("waited in vain for %s of %s (%v). The page says:\n%.2000s", list, function, err, text)
		}
	}
}

// control finds what has a label, in the top dialog if there is one.
const control = `(label) => [...([...document.querySelectorAll("dialog[open]")].at(-1) ?? document).querySelectorAll("a, button, input, select, textarea")]
	.find((e) => e.checkVisibility() && !e.disabled && [e.ariaLabel, e.name, e.textContent, e.firstChild?.textContent].includes(label))`

func (b *browser) click(label string) {
	b.t.Helper()
	at := await[[2]float64](b, `(label) => {
		const e = document.querySelector("[aria-busy]") ? undefined : (`+control+`)(label); // or it may yet move
		e?.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e?.getBoundingClientRect();
		return box && [box.x + box.width / 2, box.y + box.height / 2];
	}`, label)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// fill replaces the text of a box, or picks an option.
func (b *browser) fill(label, text string) {
	b.t.Helper()
	await[bool](b, `(label, text) => {
		const e = (`+control+`)(label);
		e?.focus();
		if (e instanceof HTMLSelectElement) return (e.value = text), e.dispatchEvent(new Event("change"));
		e?.select();
		return e && document.execCommand("insertText", false, text);
	}`, label, text)
}

func (b *browser) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// submit clicks a dialog's button, and waits for it to close.
func (b *browser) submit(label string) {
	b.t.Helper()
	b.click(label)
	await[bool](b, `() => !document.querySelector("dialog")`)
}

func (b *browser) see(text string) {
	b.t.Helper()
	await[bool](b, `(text) => document.body.innerText.includes(text)`, text)
}

func (b *browser) lacks(labels ...string) {
	b.t.Helper()
	for _, label := range labels {
		await[bool](b, `(label) => !(`+control+`)(label)`, label)
	}
}

// look checks that a view fits a wide screen and a narrow one, and keeps the pictures if they are wanted.
func (b *browser) look(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name, theme   string
		width, height int64
	}{{"narrow", "dark", 390, 800}, {"wide", "light", 1280, 800}} {
		b.do(chromedp.EmulateViewport(screen.width, screen.height))
		await[bool](b, `(theme) => (document.documentElement.dataset.theme = theme) &&
			[...document.querySelectorAll("html, main, .card, .rows")].every((e) => e.scrollWidth <= e.clientWidth)`, screen.theme)
		if *screenshots == "" {
			continue
		}
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		if err == nil {
			err = os.WriteFile(filepath.Join(*screenshots, name+"-"+screen.name+".png"), picture, 0o644)
		}
		if err != nil {
			b.t.Fatal(err)
		}
	}
}
