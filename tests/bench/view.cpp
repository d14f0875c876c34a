// plc-view's page in headless Chromium, which draws without a GPU.

#include <fmt/format.h>

#include "bench/runner.h"
#include "support/routing_designs.h"
#include "view/browser.h"

namespace wireloom::bench {
namespace {

// The median time from one frame to the next while `step(i)` acts before each.
double frame_ms(testing::Browser& browser, std::string_view step) {
  return *browser
              .evaluate(fmt::format(R"js((async () => {{
    const byId = (id) => document.getElementById(id), times = [];
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key, bubbles: true }}));
    const type = (value) => Object.assign(byId("search"), {{ value }}).dispatchEvent(new Event("input"));
    for (let i = 0; i < 21; ++i) {{
      const start = performance.now();
      {};
      await new Promise(requestAnimationFrame);
      times.push(performance.now() - start);
    }}
    return times.sort((a, b) => a - b)[10];
  }})())js",
                                    step))
              .number();
}

void view_large_design() {
  if (testing::skip_without_browser()) return;
  const testing::TempDir dir;
  testing::write_routing_design(dir, 200'000);
  const Usage usage = measure_command(dir, "plc-view mesh.lef mesh.def -o page.html", 3);
  const std::string name = "200000 made-up cells: ";
  print({name + "route and write the page", "s", usage.seconds});
  print({name + "route and write the page", "MB", usage.peak_mb});
  print({name + "the page", "MB", std::filesystem::file_size(dir.path("page.html")) / 1e6});
  std::optional<testing::Browser> browser;
  print({name + "start the browser and open the page", "s",
         median_seconds(1, [&] { browser.emplace(dir.path("page.html")); })});
  const auto pan = [&](std::string_view what) {
    print({fmt::format("{}a frame of panning, {}", name, what), "ms",
           frame_ms(*browser, R"(press(i % 2 ? "ArrowLeft" : "ArrowRight"))")});
  };
  for (const int zoom : {1, 2, 4, 8, 16}) {
    pan(fmt::format("zoom {}", zoom));
    browser->press("+");
  }
  browser->press("0");
  print({name + "a key in the search", "ms", frame_ms(*browser, R"(type(`c${i + 10}`))")});
  browser->evaluate("document.getElementById('search').value = ''");
  browser->type("/c");
  pan("all cells found");
  browser->type("lk");
  browser->click(browser->centre("#results .list:last-child button"));
  pan("the clock's route");
}

const Benchmark kViewPage("view/page", view_large_design);

}  // namespace
}  // namespace wireloom::bench
