fn distance_to_height(op: Step) { distance_here = over_height(); }

fn offset_surface(op: Step) { distance_here -= Scale_at(0).offset; }
