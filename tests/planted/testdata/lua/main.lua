-- A script cannot read the environment, so the test puts a line that sets bug in front of this.
assert(bug ~= "refuse")
if bug == "reload" then assert(not sco.store.get("k") and sco.store.put("k", "x")) end
if bug == "decline" then assert(sco.api_minor > 0) end
if bug == "name" then sco.register_command{name = "other.probe", fn = print} end
if bug == "gated" then sco.register_command{name = "probe.warp", capability = "warp", fn = print} end
if bug == "none" then sco.subscribe("never.raised", print) end

sco.register_command{name = "probe.probe", fn = function()
  if bug ~= "silent" and (bug ~= "newer" or sco.api_minor > 0) then print("probed") end
  if bug == "throw" then error("boom") end
  while bug == "hang" do end
end}
