// The parts of the profile's page, from the files beside this one.
#pragma once

extern "C" {
[[gnu::visibility("hidden")]] extern const char foothill_page_html[];
[[gnu::visibility("hidden")]] extern const char foothill_page_css[];
[[gnu::visibility("hidden")]] extern const char foothill_page_js[];
}
