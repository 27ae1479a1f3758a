// RUN: rilm opt --dialect %S/Shop.td --split-input-file --verify-diagnostics %s

%item = shop.supply 7 : i8
// expected-error@+1 {{expected string or keyword containing one of the following enum values for attribute 'size' [small, large]}}
%box = shop.pack tiny %item : <i8>

// -----

%item = shop.supply 7 : i8
// expected-error@+2 {{expected ::shop::Handling to be one of: none, gift, fragile}}
// expected-error@+1 {{failed to parse HandlingAttr parameter 'value' which is to be a `::shop::Handling`}}
%box = shop.pack small %item with<heavy> : <i8>

// -----

%item = shop.supply 7 : i8
// expected-error@+1 {{invalid kind of type specified: expected shop.box, but found '!shop.ticket'}}
%box = shop.pack small %item : !shop.ticket

// -----

// expected-note@+1 {{prior use here}}
%item = shop.supply 7 : i8
// expected-error@+1 {{use of value '%item' expects different type than prior uses: 'i16' vs 'i8'}}
%box = shop.pack small %item : <i16>

// -----

%item = shop.supply 7 : i8
// expected-error@+1 {{'shop.pack' op attribute 'days' failed to satisfy constraint: 32-bit signless integer attribute}}
%box = shop.pack small %item {days = "two"} : <i8>

// -----

// expected-error@+1 {{failed to verify 'content': small integer}}
shop.trade {of = !shop.box<f32>} : () -> ()

// -----

// expected-error@+1 {{struct is missing required parameter: cents}}
%ticket = shop.order() price #shop.price<currency = "CHF">

// -----

// expected-error@+1 {{duplicate or unknown struct parameter name: cents}}
%ticket = shop.order() price #shop.price<cents = 1, cents = 2>

// -----

// expected-error@+1 {{`urgent` clause can appear at most once in the expansion of the oilist directive}}
%ticket = shop.order() urgent urgent

// -----

%item = shop.supply 7 : i8
// expected-error@+1 {{number of operands and types do not match: got 2 operands and 1 types}}
shop.trade %item, %item : (i8) -> ()

// -----

// expected-error@+1 {{unknown key '"colour"' when parsing properties dictionary}}
shop.pick [] rows [] <{colour = "red"}>

// -----

// expected-error@+1 {{'shop.done' op expects parent op 'shop.shift'}}
shop.done
