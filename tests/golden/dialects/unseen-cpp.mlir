// What only the project's C++ could judge is passed over, and all around it is checked.
// RUN: not rilm check --format gnu --dialect %S/Shop.td %s 2>&1 | FileCheck %s --implicit-check-not=error:

%item = shop.supply 7 : i8
%crate = shop.trade : () -> !shop.crate<3 by 4>
%weight = shop.weigh %item in %crate : i8, <3 by 4>
shop.trade %weight : (f64) -> ()
%deal = shop.haggle %item at half price -> i8
shop.survey %deal twice
shop.trade {of = !shop.defined_elsewhere<1>} : () -> ()

// CHECK: [[@LINE+1]]:{{.*}}error: unknown{{ +}}type `tickt` in dialect `shop`; did you mean 'ticket'?
shop.trade {of = !shop.tickt} : () -> ()

// CHECK: [[@LINE+1]]:{{.*}}error: {{.*}}did you mean 'large'?
%box = shop.pack larg %item : <i8>
