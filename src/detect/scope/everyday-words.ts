/** Words that turn up whatever the subject: manners, grammar, times, amounts, and the parts of a name or an address. */
export const EVERYDAY = `
hi hii hello hey hiya dear greetings good morning afternoon evening night bye goodbye cheers regards welcome sir madam
maam thanks thank thankful grateful helping helped goodnight certainly absolutely definitely true false thats
idk thx ty appreciate appreciated please pls plz kindly sorry apologies pardon excuse bother
yes yeah yep yup no nope nah ok okay k sure fine alright right wrong correct exactly maybe perhaps great perfect nice
lovely awesome wonderful cool excellent amazing brilliant helpful sounds works done oh ah hmm um oops wow lol haha
never mind worries problem wait hold see later soon again go ahead doing going got understood understand mean meant
confirm cancel continue stop help question ask talk speak someone anyone human person agent care take hope well
think guess prefer know let like love want need say said repeat tell explain show give
who whom whose what whats when where why how which
a an the this that these those it its i me my mine we us our you your yours u ur he him his she her they them their
am is are was were be been do does did don doesn didn isn have has had will would can could should shall may might
s t m d ll re ve im to of in on at for from with without by about around near as and or but if so then than not
there here now just only very really too also still yet instead actually much many more less lot lots all any some
both either neither none nothing anything something everything else other another same each up out off
before after until between early late next last first second third today tomorrow tonight yesterday noon midnight
day days week weeks weekend month months year years hour hours minute minutes moment pm o clock asap
monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
january february march april june july august september october november december
zero one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred thousand half
dozen couple kg kgs kilo kilos g gram grams lb lbs pound pounds litre litres ml rs rupees dollars euros
small medium large big name number address mr mrs ms dr flat floor road street lane nagar
namaste namaskar dhanyavad dhanyawad dhanyavaad shukriya abhari aabhari ji haan han ha ho hoy nahi nahin nako theek
thik hai aahe ahe accha acha achha bara barobar chalel chalega kal aaj udya parso bhai bhaiya dada tai bahut khup
`;

/** Words that open a question or a request, wherever they stand. */
export const OPENERS = `
who whom whose what whats when where why how which
tell write explain describe give show list translate solve summarise summarize calculate compute generate compose
draft create recommend suggest teach define find search convert rewrite debug pretend
`;

/** Words that open one only at the start of a clause, after "please", or before "you" or "me". */
export const LEADING_OPENERS = `
can could would will should do does did is are was were have has am
play set make put add remove turn switch change open start call send read check look get remind book buy order draw
let help
`;

/** Words that open one after "I" or "would". */
export const WISHES = "want need wanna wonder like";
