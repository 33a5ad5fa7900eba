package world

// placeDecorations puts up the furniture, the signs and the ankhs.
func (w *World) placeDecorations() {
	for _, plan := range w.config.Content.Decorations {
		if !w.config.Atlas.Contains(plan.Place) {
			continue
		}
		it := w.newFixture(sceneryKind, plan.Graphic, plan.Hue)
		if plan.Label != "" || plan.Cliloc != 0 {
			it.details = &Details{Label: plan.Label, Cliloc: plan.Cliloc}
		}
		if firstAnkhGraphic <= plan.Graphic && plan.Graphic <= lastAnkhGraphic {
			it.mechanism = ankh{it}
		}
		w.putOnGround(it, plan.Place)
	}
}
