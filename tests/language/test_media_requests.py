"""Commands about media, by their words alone.

"louder 1" is one step, and "set_volume=5" a level. One that ends in "?" needs something to be playing.
"""

import pytest

from appliance.language.packs.pack import load_pack
from appliance.language.sentences import sentences
from appliance.language.understanding.media_grammar import media_request
from appliance.language.understanding.media_requests import Standing

COMMANDS = {
    "en": {
        "softer": "Turn the music down|turn it down|Make the music quieter|The music is too loud|Not so loud!"
        "|Volume down"
        "|Could you lower the volume, please?|t turn turn it um down|turn that awful music down|Louder, no, quieter"
        "|I've got a headache, turn the radio down|Turn Radio 4 down|Don't stop it, just turn it down|you're too loud"
        "|Don't play it so loud",
        "louder": "Turn the music up|Turn the radio up|louder|Increase the volume|I can't hear the music|Play it louder"
        "|It's not loud enough|Turn it back up|Can't you turn it up?|No, louder",
        "louder 1": "Turn it up a bit|a little louder|volume up 5%",
        "softer 2": "Turn the volume down by twenty percent|volume down 20%|turn it down by two",
        "softer 3": "Much quieter please|It's far too loud",
        "set_volume=5": "Set the volume to five|volume 5|Half volume|Volume to 50 percent|turn it down to level 5",
        "set_volume=10": "Full volume|Turn it all the way up|Play it at full volume|volume one hundred percent",
        "set_volume=1": "volume one|Turn the music right down",
        "mute": "Mute|Mute the radio|Turn the sound off|Volume to zero|Silence the music",
        "unmute": "Unmute|Turn the sound back on|sound on",
        "next_track": "Next|Skip|Go on to the next song|Play the next chapter|Skip this one|next station"
        "|skip this awful song|Change the song|Stop this song and go to the next one",
        "next_track 2": "Skip two tracks|go forward two chapters",
        "previous_track": "Previous track|Go back to the last song|Play the previous song again|the song before",
        "previous_track 0": "Play it again|Repeat this song|Start the chapter again|Replay|Play it from the beginning",
        "pause_playing": "Pause|Pause the story for a minute|Put the music on pause",
        "stop_playing": "Turn it off|Stop the music|Switch that racket off|No more music|Stop reading"
        "|Turn off the radio",
        "go_on_playing": "Take it off pause|Resume|Carry on with the book|Keep reading|Start the music again"
        "|Put the music back on|Go back to the story",
        "keep_playing": "Don't stop the music|Don't turn it off|Please don't skip this song",
        "play": "Play some music|Put the radio on|Play Don't Stop|Skip to chapter three"
        "|I'd like to listen to Dean Jones|Put Radio 4 on|Play volume two|chapter ten please"
        "|I can't sleep, play some music",
        "read_aloud": "Read me a story|Tell me a poem|Read me the mill|Read to me|Can I have another story?",
        "go_on_playing?": "Go on|Carry on|continue",
        "previous_track?": "Go back",
        "softer?": "Down|Put the book down",
        "": "I like music|The radio is off|I turned it down|It's up to you|Put me up a bit|Turn the heating up"
        "|Tell me about Emma"
        "|Turn the television down|The next chapter was boring|Turn the music off at six|That's louder"
        "|Can I have my book?"
        "|Stop the timer|When is my next tablet?|I play the piano|Play a game with me|Go back a bit|Listen to me|Music"
        "|I speak more softly now|Can you turn me over?|My son turned the radio off|Skip forward thirty seconds"
        "|I'd like something to eat|Could I have something for the pain?|Could I cut it in half?|Can I skip this one?"
        "|It's next to the books|I want to play bridge|You're the first|Well, next, my hip went|Chapter three was dull",
    },
    "fr": {
        "softer": "Baisse la musique|Mets la musique moins fort|Moins fort|La radio est trop forte"
        "|Tu peux diminuer le volume ?",
        "louder": "Monte le son|Plus fort s'il te plaît|Augmentez le volume|Je n'entends pas la musique"
        "|Monte-moi le son",
        "louder 1": "Un peu plus fort|monte un peu la radio",
        "softer 2": "Baisse le volume de vingt pour cent|baisse le son de 20 %",
        "set_volume=8": "Mets le volume à huit|Monte le son à 8|volume 80%",
        "set_volume=10": "Mets la musique à fond|Le volume au maximum",
        "mute": "Coupe le son|Mets en sourdine",
        "unmute": "Remets le son|Rétablis le son|Enlève la sourdine",
        "next_track": "Chanson suivante|Passe au morceau suivant|Le prochain chapitre|Suivant|Saute cette chanson",
        "previous_track": "Piste précédente|Reviens à la chanson d'avant|Remets le morceau précédent",
        "previous_track 0": "Rejoue cette chanson|Recommence le chapitre",
        "pause_playing": "Pause|Mets la musique en pause",
        "stop_playing": "Arrête la musique|Éteins la radio|Arrêtez de lire|Je ne veux plus de musique",
        "go_on_playing": "Enlève la pause|Reprends la lecture|Continue le livre|Remets la musique",
        "keep_playing": "Ne coupe pas la musique",
        "play": "Mets de la musique|Joue Noël en famille|Je voudrais écouter Piaf|Allume la radio|Mets le chapitre un",
        "read_aloud": "Lis-moi une histoire|Raconte-moi une fable|Peux-tu me lire un poème ?",
        "": "Stoppe la chanson deux secondes"
        "|J'aime la musique|Monte le chauffage|Montez-moi un peu|Baisse la télé|La musique est belle"
        "|Je parle moins fort",
    },
    "de": {
        "softer": "Mach die Musik leiser|Dreh das Radio leiser|Das ist zu laut|Lautstärke verringern"
        "|Kannst du nicht leiser machen?",
        "louder": "Mach die Musik lauter|Stell die Lautstärke höher|Dreh die Musik auf|Lauter bitte",
        "louder 1": "Etwas lauter|mach mal ein bisschen lauter",
        "louder 2": "Erhöhe die Lautstärke um zwanzig Prozent",
        "set_volume=5": "Dreh die Musik auf fünf|Stell die Lautstärke auf 50 Prozent ein|Lautstärke 5",
        "mute": "Hier im Zimmer den Ton aus|Ton aus|Schalte die Musik stumm",
        "unmute": "Ton wieder an|Stummschaltung aufheben",
        "next_track": "Lied weiter|Nächstes Lied|Spring zum nächsten Kapitel|Titel überspringen",
        "next_track 1": "Ein Lied weiter|Schalte einen Titel weiter",
        "previous_track": "Vorheriger Titel|Spiel das letzte Lied nochmal|Zurück zum vorigen Kapitel",
        "previous_track 0": "Spiel das nochmal|Wiederhole das Lied",
        "pause_playing": "Pause|Halt die Musik an|Wiedergabe pausieren",
        "stop_playing": "Mach die Musik aus|Schalt das Radio ab|Hör auf zu lesen|Keine Musik mehr"
        "|Hör bitte auf mit der Musik",
        "go_on_playing": "Beende die Pause|Wiedergabe fortführen|Spiel wieder|Lies weiter|Spiel das Lied weiter"
        "|Setz das Hörbuch fort|Mach die Musik wieder an",
        "keep_playing": "Mach die Musik nicht aus",
        "play": "Mach Musik an|Spiel Heino ab|Kannst du Heino spielen?|Schalte das Radio ein|Ich möchte Musik hören",
        "read_aloud": "Lies mir eine Geschichte vor|Kannst du mir ein Gedicht vorlesen?|Erzähl mir ein Märchen",
        "": "Den Ton eine Stufe zurück|Was kann ich mir anhören?"
        "|Ich mag Musik|Dreh die Heizung auf|Kannst du mich hören?|Das Radio ist aus|Die Kinder spielen"
        "|Spielen wir Karten",
    },
    "it": {
        "softer": "Abbassa la musica|Meno forte|La musica è troppo alta|Metti la radio più piano|Diminuisci il volume",
        "louder": "Alza il volume|Più forte|Non sento la musica|Puoi alzare la radio?",
        "louder 1": "Aumenta un po' il volume",
        "softer 2": "Abbassa il volume del venti per cento",
        "set_volume=6": "Metti il volume a sei|Volume al 60%",
        "mute": "Togli l'audio|Metti in muto",
        "unmute": "Riattiva l'audio|Togli il muto",
        "next_track": "Prossima canzone|Passa al brano successivo|Salta questa canzone|Il capitolo dopo",
        "previous_track": "Brano precedente|Torna alla canzone di prima",
        "pause_playing": "Pausa|Metti in pausa la musica",
        "stop_playing": "Spegni la radio|Basta con la musica|Smetti di leggere",
        "go_on_playing": "Togli la pausa|Riprendi|Continua la lettura|Vai avanti con la storia",
        "keep_playing": "Non spegnere la radio",
        "play": "Metti un po' di musica|Fammi sentire Mina|Accendi Radio Uno|Metti il primo capitolo",
        "read_aloud": "Leggimi una storia|Raccontami una favola",
        "softer?": "Abbassa|Più piano",
        "": "Mi piace la musica|Alza il riscaldamento|Abbassa la televisione|Accendi la luce|Non sento le gambe",
    },
}


def read(text, pack):
    request = media_request(text, pack)
    if not request.action or request.standing is Standing.NAMING:
        return ""
    level = f"={request.level}" if request.level else ""
    steps = "" if request.steps is None else f" {request.steps}"
    return f"{request.action}{level}{steps}{'?' * (request.standing is Standing.FAINT)}"


@pytest.mark.parametrize("language", COMMANDS)
def test_commands_and_their_slots(language):
    wanted = {line: command for command, lines in COMMANDS[language].items() for line in lines.split("|")}
    got = {line: read(line, load_pack(language)) for line in wanted}
    assert {line: got[line] for line in wanted if got[line] != wanted[line]} == {}


@pytest.mark.parametrize("piece", ["It was late. ", "and on, ", "x", "."])
def test_a_long_text_is_split_whatever_it_holds(piece):
    text = piece * (400_000 // len(piece))
    pieces = sentences(text, load_pack("en"))
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
    assert max(map(len, pieces)) <= 220
