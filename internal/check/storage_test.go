package check

import "testing"

func TestSettingsAreExercised(t *testing.T) {
	t.Parallel()
	dir := scoNative(t, t.TempDir(), "probe", newAPI+"[settings]\nloud = bool", `
		static void boom(const char *event, const void *data, void *ctx) { *(volatile int *)8 = 1; }
		static sco_result load(void) { return api->subscribe(self, "settings.changed", boom, 0); }`)
	expect(t, checkPath(t, dir, Options{}), Fail, "crash: /set probe.loud")
}
