-- The rule of packs/upkeep. Actors and names are integers.
local HEALTH, MOST, STAMINA, ARMOR, BURNING, RESTING = 0, 1, 2, 3, 4, 5

return function(actors, attribute, has_tag, set_attribute)
  for i = 1, #actors do
    local actor = actors[i]
    local health = attribute(actor, HEALTH) or 0.0
    local most = attribute(actor, MOST) or 0.0
    local stamina = attribute(actor, STAMINA) or 0.0
    local armor = attribute(actor, ARMOR) or 0.0
    if has_tag(actor, BURNING) then
      health = health - 0.3 * 100.0 / (100.0 + armor)
    end
    local rate = has_tag(actor, RESTING) and 0.02 or 0.005
    local healed = (most - health) * rate * stamina / (stamina + 25.0)
    health = health + healed
    stamina = stamina + ((100.0 - stamina) * rate - healed * 0.5)
    set_attribute(actor, HEALTH, health)
    set_attribute(actor, STAMINA, stamina)
  end
end
